#include "daemon/warm/chapters.h"

#include <algorithm>

#include "trace/measure.h"

namespace pagewarm::warm {
namespace {

/// How long an answer stands, be it a chapter's pages, its successor, or that there is no such chapter.
constexpr Duration answer_lasts = 2s;
constexpr Duration successor_lasts = 30s;
constexpr std::size_t most_lookups = 256;

}  // namespace

storage::Path likely_chapter(const storage::Path& path) {
  if (!naming::is_page_name(path.name())) return path;
  for (storage::Path above = path.parent(); !above.is_top(); above = above.parent()) {
    if (naming::is_chapter_file_name(above.name())) return above;
  }
  return path.parent();
}

std::shared_ptr<storage::File> Chapters::Entry::file_of(std::size_t page) const {
  const auto found = files.find(file_slot(page));
  return found == files.end() ? nullptr : found->second;
}

/// The blocking part of looking a chapter up.
struct Chapters::Lookup {
  std::shared_ptr<const formats::Chapter> chapter;
  std::shared_ptr<storage::File> file;
  std::optional<Helps> trial;

  static Lookup run(storage::Storage& storage, library::Library& library, const storage::Path& path, bool is_next,
                    bool with_trial) {
    const trace::Scope measured{trace::Category::warm, "look up"};
    Lookup found;
    const storage::Path likely = likely_chapter(path);
    if (naming::is_chapter_file_name(likely.name())) {
      if (with_trial) found.trial = try_warming(storage, likely);
      // Opened first, so that reading its directory and warming it share one descriptor, and one first seek.
      found.file = storage.open(likely).value_or(nullptr);
    }
    found.chapter = library.chapter_at(path).value_or(nullptr);
    if (!found.chapter || found.chapter->pages.empty()) return {.trial = found.trial};
    // Whoever is in an archive has read its opening already.
    if (found.file && (is_next || found.chapter->kind == formats::Chapter::Kind::sliced)) {
      for (const formats::Range& range : found.chapter->opening) std::ignore = found.file->warm(range.extent);
    } else if (!found.file && with_trial) {
      found.trial = try_warming(storage, found.chapter->path.child(found.chapter->pages.back().name));
    }
    return found;
  }
};

Chapters::Chapters(loop::StoragePools& pools, storage::Storage& storage, library::Library& library,
                   plan::Scheduler& scheduler, Mounts& mounts, std::function<void()> found_more)
    : pools_(pools),
      storage_(storage),
      library_(library),
      scheduler_(scheduler),
      mounts_(mounts),
      found_more_(std::move(found_more)) {}

std::optional<Chapters::Place> Chapters::place_of(const storage::Path& path) {
  for (storage::Path above = path;; above = above.parent()) {
    if (const auto found = by_path_.find(above); found != by_path_.end()) {
      Entry& entry = entries_.at(found->second);
      if (above == path) return Place{&entry};
      const auto page = entry.page_named.find(above.rest_of(path));
      return page == entry.page_named.end() ? std::nullopt : std::optional(Place{&entry, page->second});
    }
    if (above.is_top()) return std::nullopt;
  }
}

void Chapters::look_up(const storage::Path& path) { start_lookup(path, false); }

void Chapters::start_lookup(const storage::Path& path, bool is_next) {
  const TimePoint now = Clock::now();
  std::erase_if(lookups_, [&](const auto& each) { return each.second && now - *each.second >= answer_lasts; });
  const storage::Path likely = likely_chapter(path);
  if (lookups_.size() >= most_lookups || !lookups_.try_emplace(likely).second) return;

  // Nobody is reading the next chapter yet, so a trial there can drop a file's cache without harm.
  const bool with_trial = is_next && mounts_.begin_trial(path);
  const auto work = [&storage = storage_, &library = library_, path, is_next, with_trial] {
    return Lookup::run(storage, library, path, is_next, with_trial);
  };
  const auto done = [this, likely, with_trial](const Lookup& lookup) {
    lookups_[likely] = Clock::now();
    if (with_trial) mounts_.end_trial(likely, lookup.trial);
    if (lookup.chapter) add(lookup);
  };
  const bool queued = pools_.at(path, loop::Lane::warming).run(work, [this, done](const Lookup& lookup) {
    done(lookup);
    found_more_();
  });
  if (!queued) done({});
}

void Chapters::add(const Lookup& lookup) {
  const formats::Chapter& chapter = *lookup.chapter;
  const TimePoint now = Clock::now();
  if (const auto known = by_path_.find(chapter.path); known != by_path_.end()) {
    Entry& entry = entries_.at(known->second);
    entry.looked_up = now;
    if (entry.chapter->attributes == chapter.attributes && entry.chapter->pages.size() == chapter.pages.size()) return;
  }

  const Mounts::Known& mount = mounts_.at(chapter.path);
  Entry entry{.chapter = lookup.chapter,
              .looked_up = now,
              .needs_holding = mount.mount.retention() != storage::Retention::kept};
  plan::ChapterShape shape{.mount = mount.id, .is_one_file = entry.is_one_file()};
  for (const formats::Page& page : chapter.pages) {
    entry.page_named.emplace(page.name, shape.page_bytes.size());
    shape.page_bytes.push_back(shape.is_one_file ? page.stored.length : 0);
  }
  if (lookup.file) entry.files[0] = lookup.file;
  const plan::ChapterId id = entry.id = by_path_[chapter.path] = scheduler_.add_chapter(shape, now);
  entries_.emplace(id, std::move(entry));
}

std::optional<plan::ChapterId> Chapters::next_after(Entry& entry) {
  if (!entry.next_looked_up || Clock::now() - *entry.next_looked_up >= successor_lasts) find_next(entry);
  if (!entry.next) return std::nullopt;
  if (const auto found = by_path_.find(*entry.next); found != by_path_.end()) return found->second;
  start_lookup(*entry.next, true);
  return std::nullopt;
}

void Chapters::find_next(Entry& entry) {
  entry.next_looked_up = Clock::now();
  const auto work = [&library = library_, chapter = entry.chapter] { return library.chapter_after(*chapter); };
  const auto done = [this, id = entry.id](const Result<std::optional<storage::Path>>& next) {
    const auto found = entries_.find(id);
    if (found == entries_.end() || !next) return;
    found->second.next = *next;
    found_more_();
  };
  std::ignore = pools_.at(entry.chapter->path, loop::Lane::warming).run(work, done);
}

void Chapters::remove(plan::ChapterId id) {
  const auto by_path = by_path_.find(entries_.at(id).chapter->path);
  if (by_path != by_path_.end() && by_path->second == id) by_path_.erase(by_path);
  entries_.erase(id);
}

void Chapters::distrust() {
  by_path_.clear();
  for (auto& [id, entry] : entries_) entry.files.clear();
}

}  // namespace pagewarm::warm
