#include "readahead/library/chapter_files.h"

#include <fmt/core.h>

#include <algorithm>
#include <cerrno>
#include <utility>

#include "readahead/formats/sliced.h"
#include "readahead/library/series.h"
#include "readahead/naming/file_names.h"
#include "trace/measure.h"

namespace pagewarm::library {
namespace {

constexpr Duration file_lifetime = 24h;
// A download can fill in a file without changing its size, or within one tick of its time.
constexpr Duration refusal_lifetime = 2s;

tl::unexpected<Error> about(const storage::Path& path, Error error) {
  if (error.fault == Fault::broken) error.message = fmt::format("cannot read {}: {}", path.text(), error.message);
  return fail(std::move(error));
}

tl::unexpected<Error> refuse_without_pages(const std::vector<formats::Member>& members) {
  const auto inner = std::ranges::find_if(members, naming::is_chapter_file_name, &formats::Member::name);
  if (inner == members.end()) return fail(Error{Fault::broken, "it is empty of pages: it holds no images", ENODATA});
  return fail(Fault::broken, fmt::format("it holds whole chapters, such as {}, which cannot be read inside another "
                                         "archive; unpack it into a folder",
                                         inner->name));
}

}  // namespace

Result<ChapterFiles::Found> ChapterFiles::archive_at(const storage::Path& path, const storage::Attributes& attributes) {
  std::shared_ptr<storage::File> opened;
  auto archive = archives_.get(path, attributes, [&](const auto& /*outdated*/) -> PathCache<formats::Archive>::Loaded {
    auto file = storage_.open(path);
    if (!file) return {fail(file.error())};
    opened = std::move(*file);
    return load_archive(path, *opened);
  });
  if (!archive) return about(path, archive.error());
  return Found{std::move(*archive), std::move(opened)};
}

Result<Item> ChapterFiles::find(const storage::Path& path, const storage::Path& archive,
                                const storage::Attributes& attributes) {
  Result<Found> found = archive_at(archive, attributes);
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

Result<std::shared_ptr<const formats::Chapter>> ChapterFiles::sliced_at(const storage::Path& path,
                                                                        const storage::Attributes& attributes,
                                                                        const std::vector<std::string>& companions) {
  const auto load = [&](const auto& /*outdated*/) { return load_sliced(path, attributes, companions); };
  auto sliced = sliced_.get(path, attributes, load);
  if (sliced && (*sliced)->companions != companions) {
    sliced_.forget(path);
    sliced = sliced_.get(path, attributes, load);
  }
  if (!sliced) return fail(sliced.error());
  return std::shared_ptr<const formats::Chapter>(*sliced, &(*sliced)->chapter);
}

PathCache<formats::Archive>::Loaded ChapterFiles::load_archive(const storage::Path& path, storage::File& file) {
  const trace::Scope measured{trace::Category::archive, "directory"};
  Result<formats::Directory> directory = reader_.read_directory(path.name(), file);
  if (!directory) {
    return {fail(directory.error()), directory.error().fault == Fault::broken ? refusal_lifetime : Duration::zero()};
  }
  const std::string& charset = options_.archive_charset;
  if (formats::decode_member_names(directory->members, charset.empty() ? "CP437" : charset) && charset.empty() &&
      options_.met_code_page && !has_met_code_page_.test_and_set()) {
    options_.met_code_page(path);
  }
  const auto archive = std::make_shared<const formats::Archive>(
      formats::Chapter{path, series_of(storage_, path), formats::Chapter::Kind::archive, file.attributes()},
      std::move(*directory));
  if (archive->pages().empty()) return {refuse_without_pages(archive->members()), refusal_lifetime};
  return {archive, file_lifetime, archive->bytes()};
}

PathCache<ChapterFiles::Sliced>::Loaded ChapterFiles::load_sliced(const storage::Path& path,
                                                                  const storage::Attributes& attributes,
                                                                  const std::vector<std::string>& companions) {
  const naming::Medium medium = naming::medium_of(path.name());
  formats::Chapter chapter{path, series_of(storage_, path), formats::Chapter::Kind::sliced, attributes,
                           formats::slices_of(medium, attributes.size)};
  if (medium == naming::Medium::print) {
    for (const storage::Extent& extent : formats::document_opening(attributes.size))
      chapter.opening.push_back({path, extent});
  }
  for (const std::string& name : companions) {
    const storage::Path beside = path.parent().child(name);
    const std::uint64_t size = storage_.stat(beside).value_or(storage::Attributes{}).size;
    if (size > 0) chapter.opening.push_back({beside, {0, std::min(size, formats::companion_head_bytes)}});
  }
  const std::size_t bytes = chapter.pages.size() * sizeof(formats::Page) +
                            chapter.opening.size() * (sizeof(formats::Range) + path.text().size());
  return {std::make_shared<const Sliced>(Sliced{std::move(chapter), companions}), file_lifetime, bytes};
}

}  // namespace pagewarm::library
