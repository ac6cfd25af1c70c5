#include "readahead/plan/chapter.h"

#include <algorithm>
#include <ranges>

#include "readahead/naming/file_names.h"

namespace pagewarm::plan {
namespace {

constexpr std::size_t headers_in_a_part = 16, max_headers = 1024;

constexpr std::size_t max_unused_chapters = 1024, max_awaiting_shape = 256;

std::size_t headers_in(const formats::Chapter& shape) {
  return shape.kind == formats::Chapter::Kind::archive ? std::min(shape.pages.size(), max_headers) : 0;
}

bool is_same_version(const formats::Chapter& one, const formats::Chapter& other) {
  if (one.kind != formats::Chapter::Kind::folder) {
    return one.attributes == other.attributes && one.opening.size() == other.opening.size();
  }
  return std::ranges::equal(one.pages, other.pages, {}, &formats::Page::name, &formats::Page::name);
}

}  // namespace

bool Chapter::is_media() const { return naming::medium_of(path.name()) != naming::Medium::print; }

std::size_t Chapter::pages_near() const {
  return shape && is_media() ? std::clamp<std::uint64_t>((16 << 20) / std::max<std::uint64_t>(bytes_of(0), 1), 8, 64)
                             : 8;
}

bool Chapter::is_all_but_finished_at(std::size_t page) const {
  return page + 1 + std::max<std::size_t>(3, pages() / 10) >= pages();
}

storage::Path Chapter::path_of(std::size_t part) const {
  if (part < pages()) return is_one_file() ? path : path.child(shape->pages[part].name);
  return part < first_header_part() ? shape->opening[part - pages()].file : path;
}

bool Chapter::has_own_file(std::size_t part) const {
  if (part < pages()) return !is_one_file();
  return part < first_header_part() && shape->opening[part - pages()].file != path;
}

std::vector<storage::Extent> Chapter::extents_of(std::size_t part) const {
  if (part < pages()) return {is_one_file() ? shape->pages[part].stored : storage::Extent{0, bytes_of(part)}};
  if (part < first_header_part()) return {shape->opening[part - pages()].extent};
  std::vector<storage::Extent> headers;
  const std::size_t first = (part - first_header_part()) * headers_in_a_part;
  for (std::size_t page = first; page < std::min(first + headers_in_a_part, headers_in(*shape)); ++page) {
    const storage::Extent stored = shape->pages[page].stored;
    headers.push_back({stored.offset, std::min(stored.length, header_bytes)});
  }
  return headers;
}

std::uint64_t Chapter::header_bytes_among(std::size_t part, std::size_t first, std::size_t end) const {
  const std::size_t own_first = (part - first_header_part()) * headers_in_a_part;
  end = std::min({end, own_first + headers_in_a_part, headers_in(*shape)});
  std::uint64_t bytes = 0;
  for (std::size_t page = std::max(first, own_first); page < end; ++page)
    bytes += std::min(bytes_of(page), header_bytes);
  return bytes;
}

void Chapter::touch(std::size_t part) {
  parts[part].sentinel.is_touched = true;
  if (part < pages() || has_own_file(part)) return;
  for (Part& page : parts) page.sentinel.is_touched |= page.sentinel.is_in_opening;
}

std::optional<std::size_t> Chapter::page_of(const storage::Path& page) const {
  if (page == path) return std::nullopt;
  const auto found = page_named.find(path.rest_of(page));
  return found == page_named.end() ? std::nullopt : std::optional(found->second);
}

std::size_t Chapter::page_at(std::uint64_t offset) const {
  const auto distance = [&](const formats::Page& page) {
    return offset - page.stored.offset;
  };  // Wraps if it is after.
  return std::ranges::min_element(shape->pages, {}, distance) - shape->pages.begin();
}

storage::Path likely_chapter(const storage::Path& path) {
  if (!naming::is_page_name(path.name())) return path;
  for (storage::Path above = path.parent(); !above.is_top(); above = above.parent()) {
    if (naming::is_archive_name(above.name())) return above;
  }
  return path.parent();
}

ChapterPtr Chapters::at(const storage::Path& path) {
  if (ChapterPtr known = find(path)) return known;
  if (chapters_.size() >= forget_at_size_) forget_unused();
  const auto chapter = std::make_shared<Chapter>();
  chapter->path = path;
  chapter->mount = &mount_of(path);
  chapter->mounting = chapter->mount->mounting();
  chapter->wanted = env_.now();
  return chapters_[path] = chapter;
}

ChapterPtr Chapters::find(const std::optional<storage::Path>& path) const {
  const auto found = path ? chapters_.find(*path) : chapters_.end();
  return found == chapters_.end() ? nullptr : found->second;
}

Mount& Chapters::mount_for(const storage::Mount& info) {
  const auto [found, is_new] = mounts_.try_emplace(info.point, fixed_limit_);
  Mount& mount = found->second;
  if (is_new) mount.last_io = started_;
  if (!is_new && mount.info() == info) return mount;
  mount.replace(info);
  if (const auto advice = mount.advice()) env_.advise(*advice);
  return mount;
}

void Chapters::look_up(const ChapterPtr& chapter, Duration max_age) {
  if (chapter->is_being_looked_up || (chapter->looked_up && env_.now() - *chapter->looked_up < max_age)) return;
  chapter->is_being_looked_up = true;
  chapter->is_outdated = false;
  env_.look_up(chapter->path, [this, chapter](Result<Lookup> found) { take(chapter, std::move(found)); });
}

void Chapters::with_shape(const ChapterPtr& chapter, std::function<void()> then) {
  look_up(chapter, chapter->shape ? Duration(1min) : 2s);
  if (chapter->shape) return then();
  if (chapter->is_being_looked_up && chapter->awaiting_shape.size() < max_awaiting_shape) {
    chapter->awaiting_shape.push_back(std::move(then));
  }
}

void Chapters::take(const ChapterPtr& chapter, Result<Lookup> found) {
  chapter->is_being_looked_up = false;
  if (!chapter->is_outdated) chapter->looked_up = env_.now();
  if (found && (found->shape->path != chapter->path || found->shape->pages.empty())) {
    found = fail(Fault::missing, chapter->path.text() + " is not a chapter");
  }
  chapter->failure = found ? std::nullopt : std::optional(found.error());
  if (found) {
    if (!chapter->shape || !is_same_version(*chapter->shape, *found->shape)) reshape(*chapter, found->shape);
    if (found->file) chapter->file = std::move(found->file);
    chapter->kept_open = env_.now();
    chapter->longest_open = std::max(chapter->longest_open, found->open_time);
  } else if (found.error().fault == Fault::missing || found.error().fault == Fault::broken) {
    reshape(*chapter, nullptr);
  }
  const std::vector<std::function<void()>> awaiting = std::exchange(chapter->awaiting_shape, {});
  changed_(chapter);
  for (const auto& then : awaiting) {
    if (chapter->shape) then();
  }
}

void Chapters::reshape(Chapter& chapter, ShapePtr shape) {
  chapter.shape = std::move(shape);
  chapter.version = ++last_version_;
  chapter.page_named.clear();
  chapter.parts = std::vector<Part>();
  chapter.file = nullptr;
  chapter.sentinels = nullptr;
  chapter.probes = 0;
  if (!chapter.shape) return;

  const std::size_t header_parts = (headers_in(*chapter.shape) + headers_in_a_part - 1) / headers_in_a_part;
  chapter.parts.resize(chapter.first_header_part() + header_parts);
  for (std::size_t page = 0; page < chapter.pages() && !chapter.is_sliced(); ++page) {
    chapter.page_named.emplace(chapter.shape->pages[page].name, page);
  }
  for (std::size_t part = chapter.is_one_file() ? 0 : chapter.pages(); part < chapter.parts.size(); ++part) {
    std::uint64_t bytes = 0;
    for (const storage::Extent& extent : chapter.extents_of(part)) bytes += extent.length;
    chapter.parts[part].bytes = bytes;
  }
}

ChapterPtr Chapters::next_after(const ChapterPtr& chapter, bool may_look) {
  const TimePoint now = env_.now();
  if (may_look && (!chapter->next_looked_up || now - *chapter->next_looked_up >= 30s)) {
    chapter->next_looked_up = now;
    env_.find_next(chapter->shape, [this, chapter](Result<std::optional<storage::Path>> next) {
      if (next && *next != std::exchange(chapter->next, *next)) changed_(chapter);
    });
  }
  ChapterPtr next = may_look && chapter->next ? at(*chapter->next) : find(chapter->next);
  if (!next) return nullptr;
  next->previous = chapter->path;
  next->wanted = now;
  if (may_look) look_up(next, next->shape ? Duration(5min) : 30s);
  return next->shape ? next : nullptr;
}

void Chapters::distrust(Chapter& chapter) {
  chapter.looked_up.reset();
  chapter.next_looked_up.reset();
  chapter.is_outdated = true;
}

void Chapters::clear(Chapter& chapter) {
  reshape(chapter, nullptr);
  distrust(chapter);
  chapter.failure.reset();
  chapter.mount = &mount_of(chapter.path);
  chapter.mounting = chapter.mount->mounting();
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

}  // namespace pagewarm::plan
