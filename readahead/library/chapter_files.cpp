#include "readahead/library/chapter_files.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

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

}  // namespace

Result<ChapterFiles::Found> ChapterFiles::at(const storage::Path& path, const storage::Attributes& attributes) {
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

Result<Item> ChapterFiles::find(const storage::Path& path, const storage::Path& archive,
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

Result<formats::Content> ChapterFiles::extract(const Item& item, storage::File& file) {
  Result<formats::Content> content =
      item.archive->extract(*item.archive->member_named(item.file.rest_of(item.path)), file);
  if (!content) return about(item.path, content.error());
  return content;
}

PathCache<formats::Archive>::Loaded ChapterFiles::load(const storage::Path& path, storage::File& file) {
  const trace::Scope measured{trace::Category::archive, "directory"};
  Result<formats::Directory> directory = reader_.read_directory(path.name(), file);
  if (!directory) {
    return {fail(directory.error()), directory.error().fault == Fault::broken ? refusal_lifetime : Duration::zero()};
  }
  const auto archive = std::make_shared<const formats::Archive>(
      formats::Chapter{path, series_of(storage_, path), formats::Chapter::Kind::archive, file.attributes()},
      std::move(*directory));
  if (archive->pages().empty()) return {refuse_without_pages(archive->members()), refusal_lifetime};
  return {archive, archive_lifetime, archive->bytes()};
}

}  // namespace pagewarm::library
