#include "readahead/library/library.h"

#include <fmt/core.h>

#include <algorithm>
#include <cerrno>
#include <optional>
#include <random>
#include <utility>
#include <vector>

#include "base/text.h"
#include "readahead/library/chapter_files.h"
#include "readahead/library/folders.h"
#include "readahead/library/index.h"
#include "readahead/library/lister.h"
#include "readahead/library/series.h"
#include "readahead/library/start.h"
#include "readahead/naming/file_names.h"

namespace pagewarm::library {
namespace {

using storage::Path;
using SharedChapter = Result<std::shared_ptr<const formats::Chapter>>;

/// What the storage has at a path, or the archive that the path leads into.
struct Located {
  Path path;
  storage::Attributes attributes;

  [[nodiscard]] bool is_file() const { return attributes.type == storage::Type::file; }
  [[nodiscard]] bool is_archive() const { return is_file() && naming::is_archive_name(path.name()); }
};

bool leads_into_an_archive(const Path& path) {
  if (path.text().find('.') >= path.text().rfind('/')) return false;
  const Path parent = path.parent();
  return std::ranges::any_of(split(parent.text(), '/'), naming::is_archive_name);
}

/// One lookup, unless a folder on the way is named like an archive.
Result<Located> locate(storage::Storage& storage, const Path& path) {
  if (leads_into_an_archive(path)) {
    Path above;
    for (const std::string_view name : split(path.text(), '/')) {
      above = above.child(name);
      if (above == path || !naming::is_archive_name(name)) continue;
      const auto attributes = storage.stat(above);
      if (!attributes) return fail(attributes.error());
      if (attributes->type == storage::Type::file) return Located{above, *attributes};
    }
  }
  const auto attributes = storage.stat(path);
  if (!attributes) return fail(attributes.error());
  return Located{path, *attributes};
}

bool has_page(const formats::Chapter& chapter, const Path& page) {
  return std::ranges::find(chapter.pages, chapter.path.rest_of(page), &formats::Page::name) != chapter.pages.end();
}

tl::unexpected<Error> not_a(std::string_view what, const Path& path) {
  return fail(Fault::missing, fmt::format("{} is not {}", path.is_top() ? "the library's top" : path.text(), what));
}

/// Every indexed chapter is as likely as any other.
std::optional<Index::Folder> random_folder(const Index& index, std::mt19937_64& random) {
  std::optional<Index::Folder> chosen;
  std::uint64_t seen = 0;
  index.for_each({}, [&](const Index::Folder& folder) {
    const std::uint64_t chapters = folder.kind == Index::Kind::chapter ? 1 : folder.chapter_files;
    seen += chapters;
    if (chapters > 0 && random() % seen < chapters) chosen = folder;
  });
  return chosen;
}

storage::Extent random_run(std::uint64_t file_size, std::mt19937_64& random) {
  constexpr std::uint64_t typical_pages = 20, min_bytes = 64 << 10, max_bytes = 1 << 20;
  const std::uint64_t length = std::min(file_size, std::clamp(file_size / typical_pages, min_bytes, max_bytes));
  return {random() % (file_size / length) * length, length};
}

}  // namespace

Error checksum_error(const Path& page) {
  return {Fault::broken,
          fmt::format("cannot read {}: {}", page.text(), formats::refuse_bad_checksum().value().message)};
}

Error changed_error(const Path& file) {
  return {Fault::system, file.text() + " was changed while it was being sent; try again", EAGAIN};
}

struct Library::Parts {
  Parts(storage::Storage& files, const Options& options)
      : storage(files),
        index(files.roots()),
        folders(files),
        chapter_files(files, options),
        lister(files, index, options.listing_patience) {}

  Result<Listing> list(const Path& path);
  Result<Item> find(const Path& path);
  SharedChapter chapter_at(const Path& path);
  SharedChapter chapter_of(const Located& located);
  SharedChapter sliced_chapter_of(const Located& located);
  Result<bool> has_content(const Path& file, bool only_sound);
  Result<std::optional<Path>> next_after(const Path& chapter, bool only_sound);
  Result<Path> resolve(const Path& name);
  Result<Start> start_of(const Path& name);
  Error explained(const Path& path, Error error);

  storage::Storage& storage;
  Index index;
  Folders folders;
  ChapterFiles chapter_files;
  Lister lister;
};

Result<Listing> Library::Parts::list(const Path& path) {
  const auto located = locate(storage, path);
  if (!located) return fail(located.error());
  if (located->path != path || (located->is_file() && !naming::is_chapter_file_name(path.name()))) {
    return not_a("a folder or a chapter", path);
  }
  Listing listing;
  if (located->is_archive()) {
    const auto found = chapter_files.archive_at(path, located->attributes);
    if (!found) return fail(found.error());
    for (const std::size_t page : found->archive->pages()) {
      const formats::Member& member = found->archive->members()[page];
      listing.entries.push_back({member.name, Listing::Type::page, member.size});
    }
  } else if (!located->is_file()) {
    const auto folder = folders.at(path, located->attributes);
    if (!folder) return fail(folder.error());
    if ((*folder)->empty() && root_of(storage, path) == path && index.has_content(path)) return not_a("there", path);
    listing.entries = lister.entries_of(path, **folder);
    if (!(*folder)->chapter) return listing;
  }
  // The pages are worth having even when the rest of the series cannot be read.
  listing.next = next_after(path, false).value_or(std::nullopt);
  return listing;
}

Result<Item> Library::Parts::find(const Path& path) {
  const auto located = locate(storage, path);
  if (!located) return fail(located.error());
  if (!located->is_file()) return not_a("a file", path);
  const storage::Attributes& attributes = located->attributes;
  if (located->path == path) return Item{path, path, attributes, attributes.size, {0, attributes.size}};
  return chapter_files.find(path, located->path, attributes);
}

/// Null if it is no chapter.
SharedChapter Library::Parts::chapter_of(const Located& located) {
  const auto& [path, attributes] = located;
  if (located.is_archive()) {
    const auto found = chapter_files.archive_at(path, attributes);
    if (!found) return fail(found.error());
    return found->archive->chapter();
  }
  if (located.is_file()) return sliced_chapter_of(located);
  const auto folder = folders.at(path, attributes);
  if (!folder) return fail(folder.error());
  return (*folder)->chapter;
}

SharedChapter Library::Parts::sliced_chapter_of(const Located& located) {
  constexpr std::size_t max_subtitles = 32;
  const auto& [path, attributes] = located;
  if (!naming::is_chapter_file_name(path.name()) || attributes.size == 0) return nullptr;
  std::vector<std::string> subtitles;
  if (naming::medium_of(path.name()) != naming::Medium::print) {
    const auto folder = folders.at(path.parent());
    if (!folder) return fail(folder.error());
    for (const std::string& name : (*folder)->other_files) {
      if (name == path.name()) return nullptr;
      if (subtitles.size() < max_subtitles && naming::is_companion_of(path.name(), name)) subtitles.push_back(name);
    }
  }
  return chapter_files.sliced_at(path, attributes, subtitles);
}

Result<bool> Library::Parts::has_content(const Path& file, bool only_sound) {
  // Someone waits for a listing, so that opens no archive that is large enough to be a real chapter.
  constexpr std::uint64_t max_empty_bytes = 16 << 10;
  const auto attributes = storage.stat(file);
  if (!attributes) return fail(attributes.error());
  if (attributes->size == 0) return false;
  if (!naming::is_archive_name(file.name()) || (!only_sound && attributes->size > max_empty_bytes)) return true;
  const auto found = chapter_files.archive_at(file, *attributes);
  if (found) return true;
  if (found.error().fault != Fault::broken) return fail(found.error());
  return !only_sound && found.error().code != ENODATA;
}

Result<std::optional<Path>> Library::Parts::next_after(const Path& chapter, bool only_sound) {
  return next_chapter(storage, folders, chapter, [&](const Path& file) { return has_content(file, only_sound); });
}

SharedChapter Library::Parts::chapter_at(const Path& path) {
  // A page's folder knows all that a lookup of the page itself would tell.
  if (naming::is_page_name(path.name()) && !leads_into_an_archive(path)) {
    const auto folder = folders.at(path.parent());
    if (!folder) return fail(folder.error());
    if (const auto& chapter = (*folder)->chapter; chapter && has_page(*chapter, path)) return chapter;
  }
  auto located = locate(storage, path);
  if (located && located->is_file() && naming::is_page_name(located->path.name())) {
    located = locate(storage, path.parent());
  }
  if (!located) return fail(located.error());
  SharedChapter chapter = chapter_of(*located);
  if (chapter && (!*chapter || (located->path != path && !has_page(**chapter, path)))) {
    return not_a("a chapter or a page", path);
  }
  return chapter;
}

Result<Path> Library::Parts::resolve(const Path& name) {
  constexpr std::size_t max_listed = 10;
  const auto located = locate(storage, name);
  if (located) return name;
  if (located.error().fault != Fault::missing || naming::is_page_name(name.name())) return fail(located.error());
  const std::vector<Path> paths = paths_matching(storage, index, name);
  if (paths.empty()) return fail(located.error());
  if (paths.size() == 1) return paths.front();
  std::string message = fmt::format("\"{}\" matches {} things. Give one of", name.text(), paths.size());
  for (std::size_t at = 0; at < std::min(paths.size(), max_listed); ++at) {
    message += fmt::format("{} \"{}\"", at == 0 ? ":" : ",", paths[at].text());
  }
  if (paths.size() > max_listed) message += fmt::format(" or {} more", paths.size() - max_listed);
  return fail(Fault::invalid, std::move(message));
}

Result<Start> Library::Parts::start_of(const Path& name) {
  const Result<Path> path = resolve(name);
  if (!path) return fail(path.error());
  Result<std::optional<Path>> first = std::optional(*path);
  if (const auto located = locate(storage, *path); located && !located->is_file()) {
    first = first_chapter_in(folders, *path, [&](const Path& file) { return has_content(file, true); });
  }
  if (!first) return fail(first.error());
  if (!*first)
    return fail(Fault::broken, fmt::format("{} holds no chapter", path->is_top() ? "the library" : path->text()));
  const SharedChapter chapter = chapter_at(**first);
  if (!chapter) return fail(chapter.error());
  const std::vector<formats::Page>& pages = (*chapter)->pages;
  const auto page = std::ranges::find(pages, (*chapter)->path.rest_of(**first), &formats::Page::name);
  return Start{*path, *chapter, page == pages.end() ? 0 : static_cast<std::size_t>(page - pages.begin())};
}

/// Where a share is not mounted every file is missing, and saying only that would send people the wrong way.
Error Library::Parts::explained(const Path& path, Error error) {
  const std::optional<Path> root = root_of(storage, path);
  if (error.fault != Fault::missing || !root) return error;
  const auto folder = folders.at(*root);
  if (folder ? !(*folder)->empty() : folder.error().fault != Fault::missing) return error;
  return {folder && !index.has_content(*root) ? Fault::missing : Fault::system,
          fmt::format("the library folder {}{}is {}: check that its share is mounted", root->text(),
                      root->is_top() ? "" : " ", folder ? "empty" : "missing")};
}

Library::Library(storage::Storage& storage) : Library(storage, Options{}) {}

Library::Library(storage::Storage& storage, const Options& options)
    : parts_(std::make_unique<Parts>(storage, options)) {}

Library::~Library() = default;

Result<Listing> Library::list(const Path& path) {
  Result<Listing> listing = parts_->list(path);
  if (!listing) return fail(parts_->explained(path, listing.error()));
  return listing;
}

std::optional<Path> Library::listed_after(const Path& chapter) {
  return parts_->next_after(chapter, false).value_or(std::nullopt);
}

Result<Item> Library::find(const Path& path) {
  Result<Item> item = parts_->find(path);
  if (!item) return fail(parts_->explained(path, item.error()));
  return item;
}

// On NFS a lookup may answer from its cache while an open asks the server, so this is where a change first shows.
Result<std::shared_ptr<storage::File>> Library::open(const Item& item) {
  Result<std::shared_ptr<storage::File>> file = item.opened ? item.opened : parts_->storage.open(item.file);
  if (!file || (*file)->attributes() == item.attributes) return file;
  parts_->chapter_files.forget(item.file);
  return fail(changed_error(item.file));
}

Result<formats::Content> Library::content_of(const Item& item, storage::File& file) {
  return item.archive ? ChapterFiles::extract(item, file) : formats::Content{item.stored};
}

void Library::forget_directory(const Path& archive) { parts_->chapter_files.forget(archive); }

SharedChapter Library::chapter_at(const Path& path) {
  SharedChapter chapter = parts_->chapter_at(path);
  if (!chapter) return fail(parts_->explained(path, chapter.error()));
  return chapter;
}

Result<std::optional<Path>> Library::chapter_after(const formats::Chapter& chapter) {
  return parts_->next_after(chapter.path, true);
}

Result<Start> Library::start_of(const Path& name) {
  Result<Start> start = parts_->start_of(name);
  if (!start) return fail(parts_->explained(name, start.error()));
  return start;
}

std::optional<Heir> Library::heir_of(const Path& missing, std::uint64_t size) {
  return library::heir_of(parts_->storage, parts_->folders, missing, size,
                          [this](const Path& file) { return parts_->has_content(file, false); });
}

Result<Sample> Library::sample(std::uint64_t seed, const std::function<bool(const Path& chapter)>& allowed) {
  constexpr int max_tries = 16;
  std::mt19937_64 random(seed);
  for (int tries = 0; tries < max_tries; ++tries) {
    const std::optional<Index::Folder> indexed = random_folder(parts_->index, random);
    if (!indexed) break;
    if (indexed->kind == Index::Kind::chapter && !allowed(indexed->path)) continue;
    const auto folder = parts_->folders.at(indexed->path);
    if (!folder && folder.error().fault == Fault::missing) continue;
    if (!folder) return fail(folder.error());

    if (const auto& chapter = (*folder)->chapter) {
      return Sample{chapter->path.child(chapter->pages[random() % chapter->pages.size()].name)};
    }
    std::vector<storage::Entry> files = (*folder)->parts;
    std::erase_if(files, [](const storage::Entry& part) { return part.type != storage::Type::file; });
    if (files.empty()) continue;
    const storage::Path file = indexed->path.child(files[random() % files.size()].name);
    if (!allowed(file)) continue;
    const auto attributes = parts_->storage.stat(file);
    if (!attributes) return fail(attributes.error());
    if (attributes->size > 0) return Sample{file, random_run(attributes->size, random)};
  }
  return fail(Fault::missing, "the index has no chapter that nobody is near");
}

Index& Library::index() { return parts_->index; }

void Library::release_unused(Duration idle) { parts_->chapter_files.release_unused(idle); }

}  // namespace pagewarm::library
