#include "readahead/schedule/chapter.h"

#include <algorithm>

#include "readahead/naming/file_names.h"

namespace pagewarm::engine {
namespace {

constexpr std::size_t max_unused_chapters = 1024, max_awaiting_shape = 256;

bool has_same_pages(const formats::Chapter& one, const formats::Chapter& other) {
  if (one.kind != formats::Chapter::Kind::folder) return one.attributes == other.attributes;
  return std::ranges::equal(one.pages, other.pages, {}, &formats::Page::name, &formats::Page::name);
}

}  // namespace

bool Part::is_being_touched() const {
  return reads > 0 || std::ranges::any_of(holds, [](const auto& each) { return each.second->is_pending; });
}

bool Chapter::is_media() const { return naming::medium_of(path.name()) != naming::Medium::print; }

std::size_t Chapter::pages_near() const {
  return is_media() ? std::clamp<std::uint64_t>((16 << 20) / std::max<std::uint64_t>(bytes_of(0), 1), 8, 64) : 8;
}

Path Chapter::path_of(std::size_t part) const {
  if (part >= pages()) return shape->opening[part - pages()].file;
  return is_one_file() ? path : path.child(shape->pages[part].name);
}

bool Chapter::has_own_file(std::size_t part) const {
  return part < pages() ? !is_one_file() : shape->opening[part - pages()].file != path;
}

Extent Chapter::extent_of(std::size_t part) const {
  if (part >= pages()) return shape->opening[part - pages()].extent;
  return is_one_file() ? shape->pages[part].stored : Extent{0, bytes_of(part)};
}

std::optional<std::size_t> Chapter::page_of(const Path& page) const {
  if (page == path) return std::nullopt;
  const auto found = page_named.find(path.rest_of(page));
  return found == page_named.end() ? std::nullopt : std::optional(found->second);
}

Path likely_chapter(const Path& path) {
  if (!naming::is_page_name(path.name())) return path;
  for (Path above = path.parent(); !above.is_top(); above = above.parent()) {
    if (naming::is_archive_name(above.name())) return above;
  }
  return path.parent();
}

std::size_t page_at(const formats::Chapter& shape, std::uint64_t offset) {
  // For a page that is stored later, this wraps.
  const auto distance = [&](const formats::Page& page) { return offset - page.stored.offset; };
  return std::ranges::min_element(shape.pages, {}, distance) - shape.pages.begin();
}

ChapterPtr Chapters::at(const Path& path) {
  if (ChapterPtr known = find(path)) return known;
  if (chapters_.size() >= forget_at_size_) forget_unused();
  return chapters_[path] =
             std::make_shared<Chapter>(Chapter{.path = path, .disk = disks.of(path), .wanted = env_.now()});
}

ChapterPtr Chapters::find(const std::optional<Path>& path) const {
  const auto found = path ? chapters_.find(*path) : chapters_.end();
  return found == chapters_.end() ? nullptr : found->second;
}

void Chapters::look_up(const ChapterPtr& chapter, Duration max_age, bool rehearses) {
  const bool is_fresh = chapter->looked_up && env_.now() - *chapter->looked_up < max_age && !chapter->is_outdated;
  if (is_fresh || std::exchange(chapter->is_being_looked_up, true)) return;
  chapter->is_outdated = false;
  env_.look_up(chapter->path, rehearses, [this, chapter](Result<Lookup> found) { take(chapter, std::move(found)); });
}

// Another machine can replace a file with no event here. Its reader has just looked it up, so asking again costs
// little.
void Chapters::with_shape(const ChapterPtr& chapter, std::function<void()> then) {
  look_up(chapter, chapter->shape && !chapter->is_one_file() ? Duration(1min) : 3s);
  if (chapter->shape) return then();
  if (chapter->is_being_looked_up && chapter->awaiting_shape.size() < max_awaiting_shape) {
    chapter->awaiting_shape.push_back(std::move(then));
  }
}

void Chapters::take(const ChapterPtr& chapter, Result<Lookup> found) {
  chapter->is_being_looked_up = false;
  chapter->looked_up = env_.now();
  if (found && (found->shape->path != chapter->path || found->shape->pages.empty())) {
    found = fail(Fault::missing, chapter->path.text() + " is not a chapter");
  }
  if (found) {
    if (!chapter->shape || !has_same_pages(*chapter->shape, *found->shape)) reshape(*chapter, found->shape);
    if (found->file) chapter->file = std::move(found->file);
    chapter->disk = disks.of(chapter->path);  // In a union, the lookup is what tells.
    chapter->kept_open = env_.now();
    chapter->longest_open = std::max(chapter->longest_open, found->open_time);
  } else if (found.error().fault == Fault::missing || found.error().fault == Fault::broken) {
    reshape(*chapter, nullptr);
  }
  listeners_.looked_up(*chapter);
  for (const auto& then : std::exchange(chapter->awaiting_shape, {})) {
    if (chapter->shape) then();
  }
}

void Chapters::reshape(Chapter& chapter, ShapePtr shape) {
  const ShapePtr before = chapter.shape;
  const bool has_grown = before && shape && chapter.is_sliced() &&
                         shape->attributes.inode == before->attributes.inode &&
                         shape->attributes.size >= before->attributes.size;
  if (has_grown && shape->attributes.modified_ns != before->attributes.modified_ns) chapter.grew = env_.now();
  if (before && !has_grown) listeners_.replaced(chapter);
  chapter.shape = std::move(shape);
  chapter.version = ++last_version_;
  chapter.page_named.clear();
  chapter.parts = std::vector<Part>(chapter.shape ? chapter.pages() + chapter.shape->opening.size() : 0);
  chapter.file = nullptr;
  for (std::size_t part = 0; part < chapter.parts.size(); ++part) {
    const bool is_page = part < chapter.pages();
    if (is_page && !chapter.is_sliced()) chapter.page_named.emplace(chapter.shape->pages[part].name, part);
    if (!is_page || chapter.is_one_file()) chapter.parts[part].bytes = chapter.extent_of(part).length;
  }
}

ChapterPtr Chapters::next_after(const ChapterPtr& chapter, bool may_look) {
  const TimePoint now = env_.now();
  if (may_look && (!chapter->next_looked_up || now - *chapter->next_looked_up >= 30s)) {
    chapter->next_looked_up = now;
    env_.find_next(chapter->shape, [this, chapter](Result<std::optional<Path>> next) {
      if (next && *next != std::exchange(chapter->next, *next)) listeners_.looked_up(*chapter);
    });
  }
  ChapterPtr next = may_look && chapter->next ? at(*chapter->next) : find(chapter->next);
  if (!next) return nullptr;
  next->previous = chapter->path;
  next->wanted = now;
  if (may_look) look_up(next, next->shape ? Duration(5min) : 30s, !next->shape);
  return next->shape ? next : nullptr;
}

void Chapters::touch(Chapter& chapter, std::size_t part) {
  chapter.parts[part].is_touched = true;
  listeners_.touched(chapter);
}

ChapterPtr Chapters::mask(const Path& path) {
  ChapterPtr chapter = at(path);
  ++chapter->deck_jobs;
  return chapter;
}

void Chapters::unmask(Chapter& chapter) {
  --chapter.deck_jobs;
  for (Part& part : chapter.parts) part.is_touched = true;
  listeners_.touched(chapter);
}

void Chapters::mounts_changed() {
  std::erase_if(chapters_, [this](const auto& each) {
    const bool has_moved = disks.of(each.first) != each.second->disk;
    if (has_moved) reshape(*each.second, nullptr);
    return has_moved;
  });
}

void Chapters::forget_unused() {
  const TimePoint long_ago = env_.now() - (chapters_.size() > max_unused_chapters ? 0s : 30s);
  std::erase_if(chapters_, [&](const auto& each) {
    const Chapter& chapter = *each.second;
    const bool is_wanted = chapter.shape && chapter.wanted >= long_ago - 5s;
    return each.second.use_count() == 1 && chapter.used <= long_ago && !is_wanted && !chapter.batch;
  });
  forget_at_size_ = chapters_.size() + max_unused_chapters;
}

}  // namespace pagewarm::engine
