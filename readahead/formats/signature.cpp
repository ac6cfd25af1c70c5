#include "readahead/formats/signature.h"

#include "readahead/formats/archive.h"
#include "readahead/formats/fields.h"

namespace pagewarm::formats {
namespace {

constexpr std::string_view rar4_mark{"Rar!\x1a\x07\0", 7}, rar5_mark{"Rar!\x1a\x07\x01\0", 8};

struct Rar5Block {
  enum Type : std::uint64_t { main = 1, file = 2, encryption = 4 };
  std::uint64_t type = 0, data_size = 0;
  std::string_view body, extra;
};

Rar5Block take_rar5_block(Fields& blocks) {
  blocks.skip(4);
  Fields header(blocks.bytes(blocks.varying()));
  Rar5Block block{header.varying()};
  const std::uint64_t flags = header.varying();
  const std::uint64_t extra_size = (flags & 1) != 0 ? header.varying() : 0;
  if ((flags & 2) != 0) block.data_size = header.varying();
  block.body = header.bytes(header.rest().size() - extra_size);
  block.extra = header.rest();
  return block;
}

// Debian 12's libarchive takes encrypted RAR 5 data for plain and unpacks it to noise.
bool first_rar5_file_is_encrypted(Fields blocks) {
  constexpr std::uint64_t encryption_record = 1;
  while (!blocks.rest().empty()) {
    const Rar5Block block = take_rar5_block(blocks);
    for (Fields records(block.extra); block.type == Rar5Block::file && !records.rest().empty();) {
      if (Fields(records.bytes(records.varying())).varying() == encryption_record) return true;
    }
    blocks.skip(block.data_size);
  }
  return false;
}

Result<Signature> rar4_signature(std::string_view head) {
  constexpr std::uint16_t volume = 0x01, solid = 0x08, encrypted_headers = 0x80;
  Fields main(head.substr(rar4_mark.size()));
  main.skip(3);
  const std::uint16_t flags = main.u16(), size = main.u16();
  if (main.overrun()) return refuse_truncated();
  if ((flags & encrypted_headers) != 0) return refuse_encrypted();
  if ((flags & volume) != 0) return refuse_split();
  return Signature{Decoder::Format::rar4, (flags & solid) != 0, rar4_mark.size() + size};
}

Result<Signature> rar5_signature(std::string_view head) {
  constexpr std::uint64_t volume = 0x01, solid = 0x04;
  Fields blocks(head.substr(rar5_mark.size()));
  const Rar5Block main = take_rar5_block(blocks);
  if (blocks.overrun()) return refuse_truncated();
  if (main.type == Rar5Block::encryption || first_rar5_file_is_encrypted(blocks)) return refuse_encrypted();
  const std::uint64_t flags = Fields(main.body).varying();
  if ((flags & volume) != 0) return refuse_split();
  return Signature{Decoder::Format::rar5, (flags & solid) != 0, head.size() - blocks.rest().size()};
}

}  // namespace

std::optional<std::uint32_t> rar4_checksum(std::string_view blocks) {
  constexpr std::uint8_t file_block = 0x74;
  constexpr std::uint16_t has_data = 0x8000, common_bytes = 7;
  for (Fields fields(blocks); !fields.rest().empty();) {
    fields.skip(2);
    const std::uint8_t type = fields.u8();
    const std::uint16_t flags = fields.u16(), size = fields.u16();
    Fields body(fields.bytes(size - common_bytes));
    const std::uint32_t data_size = (flags & has_data) != 0 ? body.u32() : 0;
    if (type == file_block) {
      body.skip(5);
      return body.u32();
    }
    fields.skip(data_size);
  }
  return std::nullopt;
}

std::optional<std::uint32_t> rar5_checksum(std::string_view blocks) {
  constexpr std::uint64_t has_time = 0x02, has_checksum = 0x04;
  for (Fields fields(blocks); !fields.rest().empty();) {
    const Rar5Block block = take_rar5_block(fields);
    fields.skip(block.data_size);
    if (block.type != Rar5Block::file) continue;
    Fields body(block.body);
    const std::uint64_t flags = body.varying();
    if ((flags & has_checksum) == 0) break;
    body.varying();  // The size,
    body.varying();  // and the attributes.
    if ((flags & has_time) != 0) body.skip(4);
    return body.u32();
  }
  return std::nullopt;
}

Result<Signature> signature_of(std::string_view head) {
  constexpr std::size_t tar_mark_offset = 257;
  if (head.starts_with("PK\3\4")) return Signature{Decoder::Format::zip};
  if (head.starts_with(rar4_mark)) return rar4_signature(head);
  if (head.starts_with(rar5_mark)) return rar5_signature(head);
  if (head.starts_with("7z\xbc\xaf\x27\x1c")) return Signature{Decoder::Format::seven_zip, true};
  if (head.starts_with("\x1f\x8b")) return Signature{Decoder::Format::gzipped_tar, true};
  if (head.size() > tar_mark_offset && head.substr(tar_mark_offset).starts_with("ustar")) {
    return Signature{Decoder::Format::tar};
  }
  if (head.starts_with("%PDF")) return fail(Fault::broken, "it is a PDF; rename it to end in .pdf");
  return fail(Fault::missing, "it is not a ZIP, RAR, 7z or tar archive, or is still downloading");
}

}  // namespace pagewarm::formats
