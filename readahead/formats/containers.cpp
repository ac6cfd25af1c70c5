#include "readahead/formats/containers.h"

#include <algorithm>
#include <bit>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

namespace pagewarm::formats {
namespace {

using namespace std::string_view_literals;

/// A file as the parsers see it, and what they find in it. Past its end, after a failed read and once its bounds are
/// spent, it has no bytes, which ends every walk.
class Probe {
 public:
  Probe(std::uint64_t size, const ReadExtent& read) : size_(size), read_(read) {}

  [[nodiscard]] std::uint64_t size() const { return size_; }
  [[nodiscard]] bool holds(std::uint64_t offset, std::uint64_t length) const {
    return offset <= size_ && length <= size_ - offset;
  }

  /// At least `length` bytes, where the file has them. They last until the next call.
  std::string_view at(std::uint64_t offset, std::uint64_t length = 64) {
    if (offset >= size_ || error_ || ++looks_ > max_looks) return {};
    if (offset < block_offset_ || std::min(size_, offset + length) > block_offset_ + block_.size()) {
      if (++reads_ > max_container_reads) return {};
      Result<std::string> block = read_({offset, std::min(container_read_bytes, size_ - offset)});
      if (!block) error_ = block.error();
      block_ = std::move(block).value_or("");
      block_offset_ = offset;
    }
    return std::string_view(block_).substr(offset - block_offset_);
  }

  /// False if the file is too short for it, as an unfinished one is.
  bool add_metadata(std::uint64_t offset, std::uint64_t length) {
    if (!holds(offset, length) || found_.metadata.size() == max_looks) return false;
    found_.metadata.push_back({offset, length});
    return true;
  }
  void streams_begin(std::uint64_t offset) { found_.streams_offset = std::min(offset, size_); }

  Result<Container> result() && {
    if (error_ && error_->fault != Fault::broken) return fail(*error_);
    return std::move(found_);
  }

 private:
  static constexpr std::size_t max_looks = 2048;

  const std::uint64_t size_;
  const ReadExtent& read_;
  std::string block_;
  std::uint64_t block_offset_ = 0;
  std::size_t reads_ = 0, looks_ = 0;
  std::optional<Error> error_;
  Container found_;
};

/// Boxes of a size and a type: `moov` is the index, and `mdat` the streams. Either may come first.
void walk_mp4(Probe& file, std::uint64_t offset) {
  // Chapters' titles are samples, which taggers put last.
  constexpr std::uint64_t titles_bytes = 64 << 10;
  for (bool has_index = false, has_streams = false; !has_index || !has_streams;) {
    Fields box(file.at(offset));
    std::uint64_t size = box.big_endian(4);
    const std::string_view type = box.bytes(4);
    if (size == 1) size = box.big_endian(8);
    if (box.overrun()) return;
    const bool is_streams = type == "mdat" || type == "moof";
    if (is_streams && !std::exchange(has_streams, true)) file.streams_begin(offset);
    if (size < 8 || !file.holds(offset, size)) return;
    has_index |= type == "moov";
    if (is_streams && size > titles_bytes) file.add_metadata(offset + size - titles_bytes, titles_bytes);
    file.add_metadata(offset, is_streams || type == "free" || type == "skip" ? 8 : size);
    offset += size;
  }
}

/// The head of a Matroska element. In both its numbers, the first byte's leading zeros count the bytes that follow.
struct Element {
  enum Id : std::uint64_t {
    ebml = 0x1a45dfa3,
    segment = 0x18538067,
    seek_head = 0x114d9b74,
    seek = 0x4dbb,
    seek_id = 0x53ab,
    seek_position = 0x53ac,
    cluster = 0x1f43b675,
  };
  std::uint64_t id = 0, header_bytes = 0, size = 0;

  static std::optional<Element> take(Fields& fields) {
    const auto width = [&] { return 1 + std::countl_zero(Fields(fields.rest()).u8()); };
    const int id_bytes = width();
    const std::uint64_t id = fields.big_endian(id_bytes);
    const int size_bytes = width();
    const std::uint64_t size = fields.big_endian(size_bytes);
    if (id_bytes > 4 || size_bytes > 8 || fields.overrun()) return std::nullopt;
    return Element{id, static_cast<std::uint64_t>(id_bytes + size_bytes),
                   size ^ (std::uint64_t{1} << (7 * size_bytes))};
  }
  static std::optional<Element> at(Probe& file, std::uint64_t offset) {
    Fields fields(file.at(offset));
    return take(fields);
  }
};

/// Where the elements are that a SeekHead lists, from the start of the segment. Clusters are left out.
std::vector<std::uint64_t> listed_positions(std::string_view seek_head) {
  std::vector<std::uint64_t> positions;
  Fields entries(seek_head);
  while (const std::optional<Element> entry = Element::take(entries)) {
    Fields fields(entries.bytes(entry->size));
    std::uint64_t id = Element::cluster, position = 0;
    while (const std::optional<Element> field = Element::take(fields)) {
      const std::uint64_t value = fields.big_endian(field->size);
      if (field->id == Element::seek_id) id = value;
      if (field->id == Element::seek_position) position = value;
    }
    if (entry->id == Element::seek && id != Element::cluster) positions.push_back(position);
  }
  return positions;
}

/// A player reads all that comes before the first cluster, and all that a SeekHead lists: cues, tags and attachments.
void walk_matroska(Probe& file, std::uint64_t offset) {
  constexpr std::size_t max_listed = 32;
  std::uint64_t segment = 0;
  std::vector<std::uint64_t> listed;
  const auto take = [&](std::uint64_t at, const Element& element) {
    if (element.id == Element::cluster || !file.add_metadata(at, element.header_bytes + element.size)) return false;
    if (element.id != Element::seek_head) return true;
    const std::string_view body = file.at(at + element.header_bytes, element.size).substr(0, element.size);
    for (const std::uint64_t position : listed_positions(body)) {
      if (listed.size() < max_listed && std::ranges::count(listed, position) == 0) listed.push_back(position);
    }
    return true;
  };

  while (const std::optional<Element> element = Element::at(file, offset)) {
    if (element->id == Element::segment) {
      segment = offset += element->header_bytes;
    } else if (take(offset, *element)) {
      offset += element->header_bytes + element->size;
    } else {
      break;
    }
  }
  file.streams_begin(offset);
  // NOLINTNEXTLINE(modernize-loop-convert): a second SeekHead adds to the list.
  for (std::size_t next = 0; next < listed.size(); ++next) {
    const std::uint64_t at = segment + listed[next];
    if (at <= offset) continue;
    if (const std::optional<Element> element = Element::at(file, at)) take(at, *element);
  }
}

/// An AVI over a gigabyte has an index for each stream in each gigabyte, and lists those in its header.
void add_opendml_indexes(Probe& file, std::string_view header) {
  for (std::size_t at = 0; (at = header.find("indx", at)) != std::string_view::npos;) {
    Fields chunk(header.substr(at += 4));
    Fields index(chunk.bytes(chunk.u32()));
    const bool lists_indexes = index.u32() == 4;
    std::uint32_t entries = index.u32();
    for (index.skip(16); lists_indexes && entries > 0; --entries, index.skip(4)) {
      const std::uint64_t offset = index.u64(), size = index.u32();
      if (index.overrun() || !file.add_metadata(offset, size)) return;
    }
  }
}

/// AVI, WAV and AIFF: chunks of a type and a size. One holds the streams, and `idx1` or a tag may follow it.
void walk_chunks(Probe& file, std::uint64_t offset, bool big_endian) {
  constexpr std::uint64_t header_bytes = 8;
  for (offset += header_bytes + 4;;) {
    Fields chunk(file.at(offset));
    std::string_view type = chunk.bytes(4);
    const std::uint64_t size = header_bytes + (big_endian ? chunk.big_endian(4) : chunk.u32());
    if (type == "LIST") type = chunk.bytes(4);
    if (chunk.overrun() || type == "RIFF" || type.front() < ' ') return;
    if (type == "movi" || type == "data" || type == "SSND") {
      file.streams_begin(offset);
    } else if (!file.add_metadata(offset, size)) {
      return;
    } else if (type == "hdrl") {
      add_opendml_indexes(file, file.at(offset, size).substr(0, size));
    }
    offset += size + size % 2;
  }
}

/// These three give where the streams begin, after a header that may hold a large cover.
std::uint64_t after_id3_tags(Probe& file, std::uint64_t offset) {
  constexpr std::uint64_t header_bytes = 10, has_footer = 0x10;
  for (Fields tag(file.at(offset)); tag.bytes(3) == "ID3"; tag = Fields(file.at(offset))) {
    tag.skip(2);
    offset += (tag.u8() & has_footer) != 0 ? 2 * header_bytes : header_bytes;
    for (int shift = 21; shift >= 0; shift -= 7) offset += std::uint64_t{tag.u8() & 0x7fU} << shift;
  }
  return offset;
}

std::uint64_t after_flac_blocks(Probe& file, std::uint64_t offset) {
  constexpr std::uint8_t last_block = 0x80;
  for (offset += 4;;) {
    Fields block(file.at(offset));
    const std::uint8_t type = block.u8();
    offset += 4 + block.big_endian(3);
    if ((type & last_block) != 0 || block.overrun()) return offset;
  }
}

/// A page's position in the stream is 0 if a header ends on it, and -1 if nothing does.
std::uint64_t after_ogg_headers(Probe& file, std::uint64_t offset) {
  constexpr std::uint64_t header_bytes = 27, max_segments = 255;
  for (;;) {
    Fields page(file.at(offset, header_bytes + max_segments));
    if (page.bytes(4) != "OggS") return offset;
    page.skip(2);
    if (static_cast<std::int64_t>(page.u64()) > 0) return offset;
    page.skip(12);
    offset += header_bytes;
    for (const std::uint8_t segment_bytes : page.bytes(page.u8())) offset += 1 + segment_bytes;
  }
}

/// It ends the file, or comes just before an ID3v1 tag that does.
void add_ape_tag(Probe& file) {
  constexpr std::uint64_t footer_bytes = 32, id3v1_bytes = 128;
  const std::uint64_t tail_offset = file.size() - std::min(file.size(), footer_bytes + id3v1_bytes);
  const std::string_view tail = file.at(tail_offset, footer_bytes + id3v1_bytes);
  const std::size_t at = tail.rfind("APETAGEX");
  if (at == std::string_view::npos) return;
  Fields footer(tail.substr(at));
  footer.skip(12);
  const std::uint64_t size = footer.u32();
  if (size <= tail_offset + at) file.add_metadata(tail_offset + at - size, size);
}

bool is_mp4(std::string_view head) {
  const std::string_view type = head.substr(std::min<std::size_t>(head.size(), 4), 4);
  return type == "ftyp" || type == "moov" || type == "mdat" || type == "wide" || type == "free" || type == "skip";
}

}  // namespace

Result<Container> read_container(std::uint64_t file_size, const ReadExtent& read) {
  Probe file(file_size, read);
  const auto header_ends = [&](std::uint64_t offset) {
    if (file.add_metadata(0, offset)) file.streams_begin(offset);
  };
  const std::uint64_t start = after_id3_tags(file, 0);
  header_ends(start);

  const std::string_view head = file.at(start);
  if (is_mp4(head)) {
    walk_mp4(file, start);
  } else if (Fields(head).big_endian(4) == Element::ebml) {
    walk_matroska(file, start);
  } else if (head.starts_with("RIFF") || head.starts_with("FORM")) {
    walk_chunks(file, start, head.starts_with("FORM"));
  } else if (head.starts_with("fLaC")) {
    header_ends(after_flac_blocks(file, start));
  } else if (head.starts_with("OggS")) {
    header_ends(after_ogg_headers(file, start));
  } else if (Fields asf(head); asf.bytes(16) == "\x30\x26\xb2\x75\x8e\x66\xcf\x11\xa6\xd9\x00\xaa\x00\x62\xce\x6c"sv) {
    header_ends(start + asf.u64());
  } else if (head.starts_with("MAC ") || head.starts_with("wvpk") || head.starts_with("MP")) {
    add_ape_tag(file);
  }
  return std::move(file).result();
}

}  // namespace pagewarm::formats
