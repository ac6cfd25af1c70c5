#include "readahead/formats/archive_reader.h"

#include <algorithm>
#include <utility>

#include "base/escape.h"
#include "base/text.h"
#include "readahead/formats/signature.h"
#include "readahead/formats/zip_extractor.h"
#include "readahead/naming/file_names.h"

namespace pagewarm::formats {
namespace {

using Format = Decoder::Format;
using Headers = std::vector<Decoder::Header>;

Result<Headers> read_headers(storage::File& file, const Signature& signature) {
  const bool passing_unpacks = signature.solid && signature.format != Format::seven_zip;
  Decoder decoder(signature.format, FileStream({}, {0, file.attributes().size}));
  Headers headers;
  for (std::uint64_t name_bytes = 0; name_bytes <= max_directory_bytes;) {
    auto header = decoder.next(file);
    if (!header) return fail(header.error());
    if (!*header) return headers;
    if (headers.size() == max_archive_entries) return refuse_too_many_entries();
    if (passing_unpacks && (*header)->size > max_page_bytes) return refuse_huge_page((*header)->size);
    name_bytes += (*header)->name.size();
    headers.push_back(std::move(**header));
  }
  return refuse_huge_directory();
}

std::vector<Member> members_at_headers(const Headers& headers, std::uint64_t file_size) {
  std::vector<Member> members;
  for (std::size_t at = 0; at < headers.size(); ++at) {
    const std::uint64_t end = std::min(file_size, at + 1 < headers.size() ? headers[at + 1].offset : file_size);
    const std::uint64_t start = std::min(end, headers[at].offset);
    members.push_back({headers[at].name, headers[at].size, {start, end - start}});
  }
  return members;
}

/// Images compress about alike, so a member's share of the unpacked bytes is near its share of the file.
std::vector<Member> members_in_proportion(const Headers& headers, std::uint64_t file_size) {
  double total = 0, before = 0;
  for (const Decoder::Header& header : headers) total += static_cast<double>(header.size);
  std::vector<Member> members;
  std::uint64_t start = 0;
  for (const Decoder::Header& header : headers) {
    before += static_cast<double>(header.size);
    const auto end = static_cast<std::uint64_t>(before / std::max(total, 1.0) * static_cast<double>(file_size));
    members.push_back({header.name, header.size, {start, end - start}});
    start = end;
  }
  return members;
}

Result<Content> in_memory(Result<Unpacked> page) {
  if (!page) return fail(page.error());
  return Content{{0, (*page)->size()}, *page};
}

Directory::Extract extract_as_runs(const Headers& headers) {
  std::vector<storage::Extent> runs;
  for (const Decoder::Header& header : headers) runs.push_back({header.data_offset, header.size});
  return [runs = std::move(runs)](const Archive&, std::size_t member, storage::File&) -> Result<Content> {
    return Content{runs[member]};
  };
}

std::optional<std::uint32_t> stated_checksum(Format format, std::string_view blocks) {
  if (format == Format::rar4) return rar4_checksum(blocks);
  return format == Format::rar5 ? rar5_checksum(blocks) : std::nullopt;
}

/// Shows libarchive the archive's opening with the wanted entry straight after it, which spares a seek to each header
/// on the way.
Result<Unpacked> unpack_singly(storage::File& file, Format format, const std::string& opening, const Member& member,
                               const PageMemory& memory) {
  constexpr std::uint64_t decoder_peeks_bytes = 64;
  const std::uint64_t start = std::max<std::uint64_t>(member.stored.offset, opening.size());
  const std::uint64_t left = file.attributes().size - start;
  const auto block = read_extent(
      file, {start, std::min({left, member.stored.length + decoder_peeks_bytes, FileStream::max_block_bytes})});
  if (!block) return fail(block.error());
  const storage::Extent rest{start + block->size(), left - block->size()};
  Decoder decoder(format, FileStream(opening + *block, rest, member.stored.length));
  if (const Result<> moved = decoder.advance(file); !moved) return fail(moved.error());
  Result<Unpacked> page = decoder.unpack(file, memory, member.size);
  // libarchive lets some of RAR's checksums pass, among them those of stored entries, as images often are.
  const std::optional<std::uint32_t> checksum = stated_checksum(format, *block);
  return checksum ? checked(std::move(page), *checksum) : page;
}

Directory::Extract extract_singly(Format format, std::string opening, PageMemory memory) {
  return [format, opening = std::move(opening), memory = std::move(memory)](const Archive& archive, std::size_t member,
                                                                            storage::File& file) {
    return in_memory(unpack_singly(file, format, opening, archive.members()[member], memory));
  };
}

Directory::Extract extract_from_solid(Format format, SolidReader& reader) {
  const auto source = std::make_shared<SolidReader::Source>();
  source->format = format;
  return [source, &reader](const Archive& archive, std::size_t member, storage::File& file) {
    return in_memory(reader.read(source, archive, member, file));
  };
}

/// RAR and tar have no directory, so this reads each entry's header. `head` is how the file begins.
Result<Directory> other_contents(storage::File& file, std::string_view head, const Signature& signature,
                                 const PageMemory& memory, SolidReader& solid_reader) {
  constexpr std::uint64_t seven_zip_directory_bytes = 64 << 10;
  const Format format = signature.format;
  const std::uint64_t size = file.attributes().size;
  const Result<Headers> headers = read_headers(file, signature);
  if (!headers) return fail(headers.error());

  const bool offsets_known = format != Format::seven_zip && format != Format::gzipped_tar;
  Directory directory{offsets_known ? members_at_headers(*headers, size) : members_in_proportion(*headers, size),
                      {{0, head.size()}}};
  // libarchive has converted the names that RAR and 7z store as Unicode. Tar stores bytes.
  for (Member& member : directory.members) {
    member.is_utf8 = format != Format::tar && format != Format::gzipped_tar && valid_utf8(member.name) == member.name;
  }
  if (format == Format::seven_zip && size > head.size()) {
    const std::uint64_t tail_bytes = std::min(size - head.size(), seven_zip_directory_bytes);
    directory.opening.push_back({size - tail_bytes, tail_bytes});
  }

  if (signature.solid) {
    directory.extract = extract_from_solid(format, solid_reader);
  } else if (format == Format::tar && std::ranges::none_of(*headers, &Decoder::Header::sparse)) {
    directory.extract = extract_as_runs(*headers);
  } else {
    directory.extract = extract_singly(format, std::string(head.substr(0, signature.opening_bytes)), memory);
  }
  return directory;
}

bool is_named_as_zip(std::string_view name) {
  const std::string extension = lower_ascii(naming::extension_of(name));
  return extension == "cbz" || extension == "zip";
}

}  // namespace

// The content decides the format. The name only says which end to look at first, since each costs a seek.
Result<Directory> ArchiveReader::read_directory(std::string_view name, storage::File& file) {
  const std::uint64_t size = file.attributes().size;
  if (size == 0) return fail(Fault::broken, "it is empty, or still downloading");
  const ReadExtent read = [&](storage::Extent extent) { return read_extent(file, extent); };

  Result<std::optional<ZipDirectory>> zip = std::nullopt;
  if (is_named_as_zip(name)) zip = read_zip_directory(size, read);
  if (!zip && zip.error().fault != Fault::broken) return fail(zip.error());
  if (zip && *zip && !(*zip)->has_prefix) return zip_contents(std::move(**zip), size, memory_);

  const Result<std::string> head = read({0, std::min(size, head_bytes)});
  if (!head) return fail(head.error());
  const Result<Signature> signature = signature_of(*head);
  if (!signature && signature.error().fault == Fault::broken) return fail(signature.error());
  if (signature && signature->format != Decoder::Format::zip) {
    return other_contents(file, *head, *signature, memory_, solid_reader_);
  }

  if (!is_named_as_zip(name)) zip = read_zip_directory(size, read);
  if (!zip) return fail(zip.error());
  // A ZIP that was cut short may end in another that it holds.
  if (signature && (!*zip || (*zip)->has_prefix)) return refuse_truncated();
  if (!*zip) return fail(Fault::broken, signature.error().message);
  return zip_contents(std::move(**zip), size, memory_);
}

}  // namespace pagewarm::formats
