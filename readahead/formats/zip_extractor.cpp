#include "readahead/formats/zip_extractor.h"

#include <fmt/core.h>
#include <zlib.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <utility>

#include "readahead/formats/unpack.h"
#include "readahead/naming/file_names.h"

namespace pagewarm::formats {
namespace {

constexpr std::uint16_t stored_method = 0, deflate_method = 8;

std::string method_name(std::uint16_t method) {
  static constexpr auto names = std::to_array<std::pair<std::uint16_t, std::string_view>>({
      {1, "Shrink"},
      {6, "Implode"},
      {9, "Deflate64"},
      {12, "bzip2"},
      {14, "LZMA"},
      {93, "Zstandard"},
      {95, "XZ"},
      {96, "JPEG"},
      {98, "PPMd"},
  });
  for (const auto& [number, name] : names) {
    if (number == method) return std::string(name);
  }
  return fmt::format("number {}", method);
}

class Inflater {
 public:
  Inflater(storage::File& file, FileStream& packed) : file_(file), packed_(packed) {
    status_ = inflateInit2(&state_, -MAX_WBITS);
  }
  Inflater(const Inflater&) = delete;
  ~Inflater() { inflateEnd(&state_); }

  Result<std::size_t> produce(std::span<char> out) {
    state_.next_out = reinterpret_cast<Bytef*>(out.data());
    state_.avail_out = static_cast<uInt>(out.size());
    while (status_ == Z_OK && state_.avail_out == out.size()) {
      if (state_.avail_in == 0) {
        const Result<std::string_view> block = packed_.next(file_);
        if (!block) return fail(block.error());
        state_.next_in = reinterpret_cast<Bytef*>(const_cast<char*>(block->data()));
        state_.avail_in = static_cast<uInt>(block->size());
      }
      status_ = inflate(&state_, Z_NO_FLUSH);
    }
    if (status_ != Z_OK && status_ != Z_STREAM_END) return refuse_damaged("an entry's compressed data is garbled");
    return out.size() - state_.avail_out;
  }

 private:
  storage::File& file_;
  FileStream& packed_;
  z_stream state_{};
  int status_;
};

class ZipExtractor {
 public:
  ZipExtractor(std::vector<ZipPacking> packings, PageMemory memory)
      : packings_(std::move(packings)), distances_(packings_.size()), memory_(std::move(memory)) {}

  Result<Content> extract(std::size_t index, const Member& member, storage::File& file) {
    const ZipPacking& packing = packings_[index];
    if (packing.is_encrypted()) return refuse_encrypted();
    if (packing.method != stored_method) {
      Result<Unpacked> page = unpack(member, packing, file);
      if (!page) return fail(page.error());
      return Content{{0, member.size}, std::move(*page)};
    }
    if (member.size != packing.packed_size) return refuse_damaged("an entry states two sizes");
    if (distances_[index] == 0) {
      // Were the header fetched alone, requests for other pages would take the disk's head away before the data.
      const storage::Extent start{member.stored.offset, std::min(member.stored.length, FileStream::max_block_bytes)};
      if (const Result<> warmed = file.warm(start); !warmed) return fail(warmed.error());
      const auto header = read_extent(file, {member.stored.offset, zip_local_header_bytes});
      if (!header) return fail(header.error());
      const auto distance = checked_distance(*header, member, packing);
      if (!distance) return fail(distance.error());
      distances_[index] = *distance;
    }
    return Content{.extent = {member.stored.offset + distances_[index], member.size}, .crc = packing.crc};
  }

 private:
  static Result<std::uint32_t> checked_distance(std::string_view header, const Member& member,
                                                const ZipPacking& packing) {
    const std::optional<std::uint32_t> distance = zip_data_distance(header);
    if (!distance) return refuse_damaged("an entry is not where the directory says");
    if (*distance > member.stored.length || packing.packed_size > member.stored.length - *distance) {
      return refuse_damaged("an entry runs into the next");
    }
    return *distance;
  }

  /// One read fetches the header and, for most pages, all the data. `prefix` goes before the data.
  static Result<FileStream> packed_data(const Member& member, const ZipPacking& packing, storage::File& file,
                                        std::string prefix) {
    const storage::Extent stored = member.stored;
    const auto start = read_extent(file, {stored.offset, std::min(stored.length, FileStream::max_block_bytes)});
    if (!start) return fail(start.error());
    const auto distance = checked_distance(*start, member, packing);
    if (!distance) return fail(distance.error());
    const std::uint64_t in_hand = std::min<std::uint64_t>(start->size() - *distance, packing.packed_size);
    prefix.append(*start, *distance, in_hand);
    return FileStream(std::move(prefix), {stored.offset + *distance + in_hand, packing.packed_size - in_hand},
                      FileStream::max_block_bytes);
  }

  Result<Unpacked> unpack(const Member& member, const ZipPacking& packing, storage::File& file) const {
    if (packing.method != deflate_method) return unpack_rare_method(member, packing, file);
    Result<FileStream> packed = packed_data(member, packing, file, {});
    if (!packed) return fail(packed.error());
    Inflater inflater(file, *packed);
    return checked(memory_.unpack(member.size, [&](std::span<char> out) { return inflater.produce(out); }),
                   packing.crc);
  }

  Result<Unpacked> unpack_rare_method(const Member& member, const ZipPacking& packing, storage::File& file) const {
    Result<FileStream> packed = packed_data(member, packing, file, zip_plain_header(packing, member.size));
    if (!packed) return fail(packed.error());
    Decoder decoder(Decoder::Format::zip, std::move(*packed));
    const Result<> started = decoder.advance(file);
    Result<Unpacked> page = started ? decoder.unpack(file, memory_, member.size) : fail(started.error());
    if (page || page.error().fault != Fault::broken) return page;
    return fail(Fault::broken, fmt::format("{} (its method is {})", page.error().message, method_name(packing.method)));
  }

  const std::vector<ZipPacking> packings_;
  std::vector<std::atomic<std::uint32_t>> distances_;  ///< From header to data, once read. Each costs a seek.
  const PageMemory memory_;
};

}  // namespace

Result<Directory> zip_contents(ZipDirectory zip, std::uint64_t file_size, const PageMemory& memory) {
  constexpr std::uint64_t signature_bytes = 4096;
  for (std::size_t at = 0; at < zip.members.size(); ++at) {
    if (zip.packings[at].is_encrypted() && naming::is_page_name(zip.members[at].name)) return refuse_encrypted();
  }
  const std::uint64_t tail = std::min(zip.offset, file_size - std::min(file_size, zip_tail_bytes));
  std::vector<storage::Extent> opening{{tail, file_size - tail}};
  if (tail > 0) opening.push_back({0, std::min(tail, signature_bytes)});
  return Directory{std::move(zip.members), std::move(opening),
                   [extractor = std::make_shared<ZipExtractor>(std::move(zip.packings), memory)](
                       const Archive& archive, std::size_t member, storage::File& file) {
                     return extractor->extract(member, archive.members()[member], file);
                   }};
}

}  // namespace pagewarm::formats
