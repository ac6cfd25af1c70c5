#include "readahead/formats/zip_directory.h"

#include <sys/stat.h>
#include <zlib.h>

#include <algorithm>
#include <utility>

#include "readahead/formats/fields.h"

namespace pagewarm::formats {
namespace {

constexpr std::string_view local_signature = "PK\3\4", central_signature = "PK\1\2", end_signature = "PK\5\6";
constexpr std::string_view end64_signature = "PK\6\6", locator64_signature = "PK\6\7";
constexpr std::size_t central_bytes = 46, end64_bytes = 56, locator64_bytes = 20;
constexpr std::uint32_t see_zip64 = 0xffffffff;

struct EndRecord {
  std::uint64_t entries = 0;
  storage::Extent directory;  ///< Where it really is.
  std::uint64_t shift = 0;    ///< What to add to the offsets that the archive states.
  bool split = false;
};

/// Nothing if the bytes at `at` only look like one, as part of a comment may.
std::optional<EndRecord> end_record_at(std::string_view tail, std::uint64_t tail_offset, std::size_t at) {
  Fields fields(tail.substr(at + end_signature.size()));
  std::uint64_t disk = fields.u16();
  fields.skip(4);
  std::uint64_t entries = fields.u16(), size = fields.u32(), offset = fields.u32();
  fields.skip(2);
  if (fields.overrun()) return std::nullopt;

  if (at >= locator64_bytes + end64_bytes && tail.substr(at - locator64_bytes).starts_with(locator64_signature)) {
    at = tail.rfind(end64_signature, at - locator64_bytes - end64_bytes);
    if (at == std::string_view::npos) return std::nullopt;
    Fields wide(tail.substr(at + 16));
    disk = wide.u32();
    wide.skip(12);
    entries = wide.u64();
    size = wide.u64();
    offset = wide.u64();
  }
  const std::uint64_t end = tail_offset + at;
  if (size > end || offset > end - size || entries > size / central_bytes) return std::nullopt;
  if (size == 0 && end > 0) return std::nullopt;
  return EndRecord{entries, {end - size, size}, end - size - offset, disk > 0};
}

void apply_extra_fields(std::string_view extra, Member& member, ZipPacking& packing) {
  constexpr std::uint16_t zip64 = 0x0001, unicode_path = 0x7075;
  for (Fields fields(extra); !fields.rest().empty();) {
    const std::uint16_t id = fields.u16();
    Fields field(fields.bytes(fields.u16()));
    if (id == zip64) {
      for (std::uint64_t* value : {&member.size, &packing.packed_size, &member.stored.offset}) {
        if (*value == see_zip64) *value = field.u64();
      }
    } else if (id == unicode_path && field.u8() == 1) {
      // The checksum shows that no older program has renamed the member since.
      const auto* name = reinterpret_cast<const Bytef*>(member.name.data());
      if (field.u32() == crc32_z(0, name, member.name.size()) && !field.rest().empty()) {
        member.name = field.rest();
        member.is_utf8 = true;
      }
    }
  }
}

/// False if `fields` does not start with a whole record.
bool take_central_record(Fields& fields, ZipDirectory& directory) {
  constexpr std::uint16_t unix_host = 3, utf8_flag = 0x800;
  if (fields.bytes(4) != central_signature) return false;
  Member member;
  ZipPacking packing;
  const std::uint16_t made_by = fields.u16();
  fields.skip(2);
  packing.flags = fields.u16();
  member.is_utf8 = (packing.flags & utf8_flag) != 0;
  packing.method = fields.u16();
  fields.skip(4);
  packing.crc = fields.u32();
  packing.packed_size = fields.u32();
  member.size = fields.u32();
  const std::uint16_t name_size = fields.u16(), extra_size = fields.u16(), comment_size = fields.u16();
  fields.skip(4);
  const std::uint32_t mode = fields.u32() >> 16;
  member.stored.offset = fields.u32();
  member.name = fields.bytes(name_size);
  apply_extra_fields(fields.bytes(extra_size), member, packing);
  fields.skip(comment_size);
  if (made_by >> 8 == unix_host && S_ISLNK(mode)) member.name.clear();
  directory.members.push_back(std::move(member));
  directory.packings.push_back(packing);
  return !fields.overrun();
}

/// Only a member's own header tells where its data starts, but it ends before the next member does.
Result<> place_members(ZipDirectory& directory, std::uint64_t shift) {
  constexpr std::uint64_t max_around_data = zip_local_header_bytes + 2 * 0xffff + 24;
  std::vector<std::uint64_t> starts{directory.offset};
  for (Member& member : directory.members) {
    if (member.stored.offset >= directory.offset - shift) return refuse_damaged("an entry lies outside the file");
    member.stored.offset += shift;
    starts.push_back(member.stored.offset);
  }
  std::ranges::sort(starts);
  for (std::size_t at = 0; at < directory.members.size(); ++at) {
    storage::Extent& stored = directory.members[at].stored;
    const std::uint64_t room = *std::ranges::upper_bound(starts, stored.offset) - stored.offset;
    stored.length = std::min(room, std::min(room, directory.packings[at].packed_size) + max_around_data);
  }
  return {};
}

Result<std::optional<ZipDirectory>> parse_central_records(std::string_view bytes, const EndRecord& end) {
  ZipDirectory directory{.offset = end.directory.offset, .has_prefix = end.shift > 0};
  // The stated count is no guide: some writers let it wrap at 65,536.
  for (Fields fields(bytes); !fields.rest().empty();) {
    if (directory.members.size() == max_archive_entries) return refuse_too_many_entries();
    if (!take_central_record(fields, directory)) return refuse_damaged("its directory is garbled");
  }
  if (const Result<> placed = place_members(directory, end.shift); !placed) return fail(placed.error());
  return directory;
}

Result<std::optional<ZipDirectory>> directory_of(const EndRecord& end, std::string_view tail, std::uint64_t tail_offset,
                                                 const ReadExtent& read) {
  if (end.entries > max_archive_entries) return refuse_too_many_entries();
  if (end.directory.length > max_directory_bytes) return refuse_huge_directory();
  if (end.split) return refuse_split();
  if (end.directory.offset >= tail_offset) {
    return parse_central_records(tail.substr(end.directory.offset - tail_offset, end.directory.length), end);
  }
  const Result<std::string> bytes = read(end.directory);
  if (!bytes) return fail(bytes.error());
  return parse_central_records(*bytes, end);
}

}  // namespace

Result<std::optional<ZipDirectory>> read_zip_directory(std::uint64_t file_size, const ReadExtent& read) {
  constexpr int max_candidates = 3;
  const std::uint64_t tail_offset = file_size - std::min(file_size, zip_tail_bytes);
  const Result<std::string> tail = read({tail_offset, file_size - tail_offset});
  if (!tail) return fail(tail.error());

  Result<std::optional<ZipDirectory>> first_refusal = std::nullopt;
  int candidates = 0;
  for (std::size_t at = tail->size(); at > 0 && candidates < max_candidates;) {
    at = tail->rfind(end_signature, at - 1);
    if (at == std::string::npos) break;
    const std::optional<EndRecord> end = end_record_at(*tail, tail_offset, at);
    if (!end) continue;
    auto directory = directory_of(*end, *tail, tail_offset, read);
    if (directory || directory.error().fault != Fault::broken) return directory;
    if (candidates++ == 0) first_refusal = std::move(directory);
  }
  return first_refusal;
}

std::optional<std::uint32_t> zip_data_distance(std::string_view header) {
  if (header.size() < zip_local_header_bytes || !header.starts_with(local_signature)) return std::nullopt;
  Fields sizes(header.substr(zip_local_header_bytes - 4));
  const std::uint32_t name_size = sizes.u16(), extra_size = sizes.u16();
  return zip_local_header_bytes + name_size + extra_size;
}

std::string zip_plain_header(const ZipPacking& packing, std::uint64_t size) {
  constexpr std::uint16_t version = 63, method_option_flags = 0x6;
  std::string header(local_signature);
  const auto put = [&](std::uint64_t value, int bytes) {
    for (int at = 0; at < bytes; ++at) header += static_cast<char>(value >> (8 * at));
  };
  put(version, 2);
  put(packing.flags & method_option_flags, 2);
  put(packing.method, 2);
  put(0, 4);
  put(packing.crc, 4);
  put(packing.packed_size, 4);
  put(size, 4);
  put(1, 2);
  put(0, 2);
  return header + 'p';
}

}  // namespace pagewarm::formats
