#include "readahead/library/archives.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "base/text.h"
#include "readahead/formats/file_stream.h"
#include "readahead/formats/other_formats.h"
#include "readahead/formats/signature.h"
#include "readahead/formats/zip_format.h"
#include "readahead/library/series.h"
#include "readahead/naming/file_names.h"
#include "trace/measure.h"

namespace pagewarm::library {
namespace {

constexpr Duration archive_lifetime = 24h;
// A download can fill in a file without changing its size, or within one tick of its time.
constexpr Duration refusal_lifetime = 2s;

tl::unexpected<Error> about(const storage::Path& path, Error error) {
  if (error.fault == Fault::broken) error.message = fmt::format("cannot read {}: {}", path.text(), error.message);
  return fail(std::move(error));
}

tl::unexpected<Error> refuse_without_pages(const std::vector<formats::Member>& members) {
  const auto inner = std::ranges::find_if(members, naming::is_chapter_file_name, &formats::Member::name);
  if (inner == members.end()) return fail(Fault::broken, "it is empty of pages: it holds no images");
  return fail(Fault::broken, fmt::format("it holds whole chapters, such as {}, which cannot be read inside another "
                                         "archive; unpack it into a folder",
                                         inner->name));
}

bool is_named_as_zip(const storage::Path& path) {
  const std::string extension = lower_ascii(naming::extension_of(path.name()));
  return extension == "cbz" || extension == "zip";
}

}  // namespace

Result<Archives::Found> Archives::at(const storage::Path& path, const storage::Attributes& attributes) {
  std::shared_ptr<storage::File> opened;
  auto archive = cache_.get(path, attributes, [&]() -> PathCache<formats::Archive>::Loaded {
    auto file = storage_.open(path);
    if (!file) return {fail(file.error())};
    opened = std::move(*file);
    return load(path, *opened);
  });
  if (!archive) return about(path, archive.error());
  return Found{std::move(*archive), std::move(opened)};
}

Result<Item> Archives::find(const storage::Path& path, const storage::Path& archive,
                            const storage::Attributes& attributes) {
  Result<Found> found = at(archive, attributes);
  if (!found) return fail(found.error());
  const std::optional<std::size_t> index = found->archive->member_named(archive.rest_of(path));
  if (!index) return fail(Fault::missing, fmt::format("{} holds no {}", archive.text(), archive.rest_of(path)));
  const formats::Member& member = found->archive->members()[*index];
  if (member.size > formats::max_page_bytes) return about(path, formats::refuse_huge_page(member.size).value());
  const storage::Attributes& as_read = found->archive->chapter()->attributes;
  return Item{path, archive, as_read, member.size, member.stored, found->archive, std::move(found->opened)};
}

Result<formats::Content> Archives::extract(const Item& item, storage::File& file) {
  Result<formats::Content> content =
      item.archive->extract(*item.archive->member_named(item.file.rest_of(item.path)), file);
  if (!content) return about(item.path, content.error());
  return content;
}

PathCache<formats::Archive>::Loaded Archives::load(const storage::Path& path, storage::File& file) {
  const trace::Scope measured{trace::Category::archive, "directory"};
  Result<formats::Directory> directory = read_directory(path, file);
  if (!directory) {
    return {fail(directory.error()), directory.error().fault == Fault::broken ? refusal_lifetime : Duration::zero()};
  }
  const auto archive = std::make_shared<const formats::Archive>(
      formats::Chapter{path, series_of(storage_, path), formats::Chapter::Kind::archive, file.attributes()},
      std::move(*directory));
  if (archive->pages().empty()) return {refuse_without_pages(archive->members()), refusal_lifetime};
  return {archive, archive_lifetime, archive->bytes()};
}

// The content decides the format. The name only says which end to look at first, since each costs a seek.
Result<formats::Directory> Archives::read_directory(const storage::Path& path, storage::File& file) {
  const std::uint64_t size = file.attributes().size;
  if (size == 0) return fail(Fault::broken, "it is empty, or still downloading");
  const formats::ReadExtent read = [&](storage::Extent extent) { return formats::read_extent(file, extent); };

  Result<std::optional<formats::ZipDirectory>> zip = std::nullopt;
  if (is_named_as_zip(path)) zip = formats::read_zip_directory(size, read);
  if (!zip && zip.error().fault != Fault::broken) return fail(zip.error());
  if (zip && *zip && !(*zip)->has_prefix) return formats::zip_contents(std::move(**zip), size, memory_);

  const Result<std::string> head = read({0, std::min(size, formats::head_bytes)});
  if (!head) return fail(head.error());
  const Result<formats::Signature> signature = formats::signature_of(*head);
  if (!signature && signature.error().fault == Fault::broken) return fail(signature.error());
  if (signature && signature->format != formats::Decoder::Format::zip) {
    return formats::other_contents(file, *head, *signature, memory_, solid_reader_);
  }

  if (!is_named_as_zip(path)) zip = formats::read_zip_directory(size, read);
  if (!zip) return fail(zip.error());
  // A ZIP that was cut short may end in another that it holds.
  if (signature && (!*zip || (*zip)->has_prefix)) return formats::refuse_truncated();
  if (!*zip) return fail(Fault::broken, signature.error().message);
  return formats::zip_contents(std::move(**zip), size, memory_);
}

}  // namespace pagewarm::library
