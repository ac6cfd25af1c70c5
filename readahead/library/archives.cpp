#include "readahead/library/archives.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "base/text.h"
#include "readahead/library/file_stream.h"
#include "readahead/library/other_formats.h"
#include "readahead/library/series.h"
#include "readahead/library/signature.h"
#include "readahead/library/zip_format.h"
#include "trace/measure.h"

namespace pagewarm::library {
namespace {

constexpr Duration archive_lifetime = 24h;
// A download can fill in a file without changing its size, or within one tick of its time.
constexpr Duration refusal_lifetime = 2s;

tl::unexpected<Error> naming(const storage::Path& path, Error error) {
  if (error.fault == Fault::broken) error.message = fmt::format("cannot read {}: {}", path.text(), error.message);
  return fail(std::move(error));
}

tl::unexpected<Error> refuse_without_pages(const std::vector<Member>& members) {
  const auto inner = std::ranges::find_if(members, is_chapter_file_name, &Member::name);
  if (inner == members.end()) return fail(Fault::broken, "it is empty of pages: it holds no images");
  return fail(Fault::broken, fmt::format("it holds whole chapters, such as {}, which cannot be read inside another "
                                         "archive; unpack it into a folder",
                                         inner->name));
}

bool is_named_as_zip(const storage::Path& path) {
  const std::string extension = lower_ascii(extension_of(path.name()));
  return extension == "cbz" || extension == "zip";
}

}  // namespace

Result<Archives::Found> Archives::at(const storage::Path& path, const storage::Attributes& attributes) {
  std::shared_ptr<storage::File> opened;
  auto archive = cache_.get(path, attributes, [&]() -> PathCache<Archive>::Loaded {
    auto file = storage_.open(path);
    if (!file) return {fail(file.error())};
    opened = std::move(*file);
    return load(path, *opened);
  });
  if (!archive) return naming(path, archive.error());
  return Found{std::move(*archive), std::move(opened)};
}

Result<Item> Archives::find(const storage::Path& path, const storage::Path& archive,
                            const storage::Attributes& attributes) {
  Result<Found> found = at(archive, attributes);
  if (!found) return fail(found.error());
  const std::optional<std::size_t> index = found->archive->member_named(archive.rest_of(path));
  if (!index) return fail(Fault::missing, fmt::format("{} holds no {}", archive.text(), archive.rest_of(path)));
  const Member& member = found->archive->members()[*index];
  if (member.size > max_page_bytes) return naming(path, refuse_huge_page(member.size).value());
  const storage::Attributes& as_read = found->archive->chapter()->attributes;
  return Item{path, archive, as_read, member.size, member.stored, found->archive, std::move(found->opened)};
}

Result<Content> Archives::extract(const Item& item, storage::File& file) {
  Result<Content> content = item.archive->extract(*item.archive->member_named(item.file.rest_of(item.path)), file);
  if (!content) return naming(item.path, content.error());
  return content;
}

PathCache<Archive>::Loaded Archives::load(const storage::Path& path, storage::File& file) {
  const trace::Scope measured{trace::Category::archive, "directory"};
  Result<Directory> directory = read_directory(path, file);
  if (!directory) {
    return {fail(directory.error()), directory.error().fault == Fault::broken ? refusal_lifetime : Duration::zero()};
  }
  const auto archive = std::make_shared<const Archive>(
      Chapter{path, series_of(storage_, path), Chapter::Kind::archive, file.attributes()}, std::move(*directory));
  if (archive->pages().empty()) return {refuse_without_pages(archive->members()), refusal_lifetime};
  return {archive, archive_lifetime, archive->bytes()};
}

// The content decides the format. The name only says which end to look at first, since each costs a seek.
Result<Directory> Archives::read_directory(const storage::Path& path, storage::File& file) {
  const std::uint64_t size = file.attributes().size;
  if (size == 0) return fail(Fault::broken, "it is empty, or still downloading");
  const ReadExtent read = [&](storage::Extent extent) { return read_extent(file, extent); };

  Result<std::optional<ZipDirectory>> zip = std::nullopt;
  if (is_named_as_zip(path)) zip = read_zip_directory(size, read);
  if (!zip && zip.error().fault != Fault::broken) return fail(zip.error());
  if (zip && *zip && !(*zip)->has_prefix) return zip_contents(std::move(**zip), size, memory_);

  const Result<std::string> head = read({0, std::min(size, head_bytes)});
  if (!head) return fail(head.error());
  const Result<Signature> signature = signature_of(*head);
  if (!signature && signature.error().fault == Fault::broken) return fail(signature.error());
  if (signature && signature->format != Decoder::Format::zip) {
    return other_contents(file, *head, *signature, memory_, solid_reader_);
  }

  if (!is_named_as_zip(path)) zip = read_zip_directory(size, read);
  if (!zip) return fail(zip.error());
  // A ZIP that was cut short may end in another that it holds.
  if (signature && (!*zip || (*zip)->has_prefix)) return refuse_truncated();
  if (!*zip) return fail(Fault::broken, signature.error().message);
  return zip_contents(std::move(**zip), size, memory_);
}

}  // namespace pagewarm::library
