#include "daemon/warm/library_files.h"

#include <cerrno>

#include "readahead/formats/rehearsal.h"

namespace pagewarm::warm {

Result<> LibraryFiles::check_awake(const storage::Path& path) {
  const std::shared_ptr<const storage::Mount> disk = storage_.find_disk(path, is_awake_);
  if (disk && is_awake_(*disk)) return {};
  return fail(Error{Fault::overloaded, "the disk of " + path.text() + " may be asleep", EWOULDBLOCK});
}

Result<engine::ShapePtr> LibraryFiles::chapter_at(const storage::Path& path) {
  const Result<> awake = check_awake(path);
  return awake ? library_.chapter_at(path) : fail(awake.error());
}

Result<engine::Files::Found> LibraryFiles::find(const storage::Path& path, std::uint64_t size) {
  Result<engine::ShapePtr> shape = chapter_at(path);
  bool is_the_same = true;
  if (!shape && shape.error().fault == Fault::missing) {
    if (storage_.stat(path)) {
      if (const Result<library::Start> first = library_.start_of(path)) shape = first->chapter;
    } else if (const std::optional<library::Heir> heir = library_.heir_of(path, size)) {
      shape = chapter_at(heir->path);
      is_the_same = heir->is_the_same;
    }
  }
  if (shape) return Found{*shape, library::identifying_size(storage_, **shape), is_the_same};
  if (shape.error().fault != Fault::missing) return fail(shape.error());
  return fail(Fault::missing, "it cannot be found. It is held again once its share is mounted, or the file is back");
}

Result<engine::ShapePtr> LibraryFiles::chapter_after(const formats::Chapter& chapter) {
  const std::optional<storage::Path> next = library_.listed_after(chapter.path);
  return next ? chapter_at(*next) : nullptr;
}

Result<std::uint64_t> LibraryFiles::size_of(const storage::Path& page) {
  const Result<> awake = check_awake(page);
  const Result<storage::Attributes> attributes = awake ? storage_.stat(page) : fail(awake.error());
  return attributes ? Result<std::uint64_t>(attributes->size) : fail(attributes.error());
}

Result<std::unique_ptr<formats::Player>> LibraryFiles::play(const storage::Path& path) {
  const Result<> awake = check_awake(path);
  const Result<engine::FilePtr> file = awake ? storage_.open(path) : fail(awake.error());
  if (!file) return fail(file.error());
  const auto fetch = [fetch = fetch_, path, file = *file](storage::Extent extent) {
    return file->residency(extent) == storage::Residency::warm ? Result<>() : fetch(path, file, extent);
  };
  return formats::rehearse(path.name(), *file, {.fetch = fetch});
}

}  // namespace pagewarm::warm
