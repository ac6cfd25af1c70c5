#include "readahead/plan/readers.h"

#include <algorithm>
#include <utility>

#include "trace/measure.h"

namespace pagewarm::plan {
namespace {

/// A window starts at this many pages, and grows by as many for each that is used.
constexpr std::size_t growth = 6;
constexpr std::size_t max_unproven_pages = 18, max_inexact_pages = 64;
constexpr Duration max_lead = 5min;
/// An import looks at a book's first and last few pages, so proof takes more steps than those make together.
constexpr int proof = 8, max_score = 3 * proof;
/// Quicker than these is no person or player, but thumbnails or a conversion.
constexpr Duration quickest_page = 200ms, quickest_slice = 30ms;
constexpr std::ptrdiff_t preloaded_behind = 8;
constexpr std::size_t held_for_a_slow_reader = 3, pages_for_a_trial = 2;

constexpr Duration run_ends_after = 8s, settles_after = 1s;
/// A service may take the chapter that was opened and those on both sides, for a few people at once. More is a copy.
constexpr std::size_t max_swallowed = 3, max_run = 3 * max_swallowed;

bool is_same_series(const Chapter& one, const Chapter& other) {
  return one.shape && other.shape && one.shape->series == other.shape->series;
}

Duration pace_of(const Reader& reader) { return from_seconds(reader.recent_seconds / reader.recent_pages); }

}  // namespace

void Readers::access(const Access& access) {
  const TimePoint now = env_.now();
  Reader& reader = reader_for(access);
  Window& window = reader.window;
  const bool is_back = window.chapter && now - window.moved >= Scheduler::linger;
  if (is_back) window.stale_before = now;
  reader.unpaused = access.follows_a_pause || access.is_announced ? 0 : reader.unpaused + 1;
  reader.source = access.client.is_neighbour() ? "watch" : access.is_announced ? "api" : "request";
  if (reader.is_racing()) {
    lose_score(reader, 1);
    reader.steps = std::min(reader.steps, reader.score);
    reader.pages_to_place.reset();
  }

  const std::optional<std::ptrdiff_t> to_first = distance(reader, *access.chapter, access.first);
  const auto span = static_cast<std::ptrdiff_t>(access.last - access.first);
  const auto near = static_cast<std::ptrdiff_t>(access.chapter->pages_near());
  if (!to_first || *to_first > near || *to_first + span < -preloaded_behind) {
    const bool goes_on = to_first.has_value() || (window.chapter && is_same_series(*window.chapter, *access.chapter));
    goes_on && !is_back ? jump(reader, access) : start_afresh(reader, access);
  } else if (*to_first + span > 0) {
    step(reader, access, static_cast<std::size_t>(std::max<std::ptrdiff_t>(*to_first, 1)),
         static_cast<std::size_t>(*to_first + span));
  } else if (access.is_announced) {
    move(reader, access.chapter, access.last);
  }
  if (access.is_announced) {
    reader.is_vouched_for = true;
    reader.used = std::max<std::size_t>(reader.used, 12);
  }
  reader.is_exact = access.is_exact;
  window.moved = now;
  aim(reader);
}

Reader* Readers::find(const Client& client, const Chapter& chapter) const {
  if (!client.is_neighbour()) {
    const auto own = by_key_.find(client.key);
    if (own == by_key_.end()) return nullptr;
    const Chapter& at = *own->second->window.chapter;
    return &at == &chapter || at.next == chapter.path ? own->second : nullptr;
  }
  // A service may preload the next chapter's first pages long before, and that is not yet its reader arriving.
  const ChapterPtr previous = chapters_.find(chapter.previous);
  Reader* arriving = previous && previous->shape ? previous->neighbour : nullptr;
  if (arriving != nullptr && !previous->is_all_but_finished_at(arriving->window.page)) arriving = nullptr;
  if (chapter.neighbour == nullptr || arriving == nullptr) return arriving != nullptr ? arriving : chapter.neighbour;
  return arriving->is_trusted() && !chapter.neighbour->is_trusted() ? arriving : chapter.neighbour;
}

std::optional<std::size_t> Readers::last_page(const Client& client, const Chapter& chapter) const {
  const Reader* reader = find(client, chapter);
  const Place* place = reader == nullptr ? deck_.place_near(client, chapter, std::nullopt) : nullptr;
  if (reader == nullptr && place == nullptr) return std::nullopt;
  const Window& window = reader != nullptr ? reader->window : place->window;
  return window.chapter.get() == &chapter ? std::optional(window.page) : std::nullopt;
}

TimePoint Readers::last_use(const Client& client, const Chapter& chapter) const {
  const auto own = by_key_.find(client.key);
  const ChapterPtr from = own != by_key_.end() ? own->second->window.chapter : chapters_.find(chapter.previous);
  return from ? from->used : TimePoint{};
}

bool Readers::is_near(const Reader& reader, const Chapter& chapter, std::size_t page) {
  const std::optional<std::ptrdiff_t> pages = distance(reader, chapter, page);
  return pages && std::cmp_less_equal(std::abs(*pages), chapter.pages_near());
}

Reader& Readers::reader_for(const Access& access) {
  if (!access.client.is_neighbour()) {
    const auto own = by_key_.find(access.client.key);
    return own != by_key_.end() ? *own->second : add(access.client);
  }
  Reader* reader = find(access.client, *access.chapter);
  // Whoever finished the chapter before is not the one who opens this in its middle.
  if (reader != nullptr && reader->window.chapter != access.chapter && !is_near(*reader, *access.chapter, access.first))
    reader = access.chapter->neighbour;
  if (reader != nullptr) return *reader;
  // A late preload, by someone who has just moved on.
  const ChapterPtr next = chapters_.find(access.chapter->next);
  return next && next->neighbour != nullptr && is_near(*next->neighbour, *access.chapter, access.first)
             ? *next->neighbour
             : add(access.client);
}

/// In pages from the reader's own. Nothing if the chapter is neither its own nor next to that.
std::optional<std::ptrdiff_t> Readers::distance(const Reader& reader, const Chapter& chapter, std::size_t page) {
  const Chapter* at = reader.window.chapter.get();
  if (at == nullptr || !at->shape || reader.swallows_ahead) return std::nullopt;
  const auto here = static_cast<std::ptrdiff_t>(reader.window.page), there = static_cast<std::ptrdiff_t>(page);
  if (at == &chapter) return there - here;
  if (at->next == chapter.path && at->is_all_but_finished_at(reader.window.page)) return there + 1;
  if (chapter.next == at->path) return there - static_cast<std::ptrdiff_t>(chapter.pages()) - here;
  return std::nullopt;
}

void Readers::start_afresh(Reader& reader, const Access& access) {
  reader.used = 0;
  reader.score = 0;
  reader.is_proven = false;
  reader.place = 0;
  jump(reader, access);
}

void Readers::jump(Reader& reader, const Access& access) {
  const TimePoint now = env_.now();
  if (!reader.is_proven) reader.place = 0;
  reader.is_vouched_for = false;
  reader.pages_to_place.reset();
  reader.swallows_ahead.reset();
  reader.used /= 2;
  reader.steps = 0;
  // In a sweep a chapter is not looked up for its first page.
  if (access.chapter->visit.opens > 1 && access.last > 0) reader.used = std::max<std::size_t>(reader.used, 1);
  lose_score(reader, proof);
  move(reader, access.chapter, access.last);
  reader.jumped = reader.stepped = now;

  if (const Place* place = deck_.place_near(access.client, *access.chapter, access.first))
    come_back(reader, access, *place);
  Mount& mount = *access.chapter->mount;
  if (now - std::exchange(mount.last_loan, now) >= 10min) mount.allowance = Mount::max_allowance;
}

// The place's window, a little longer, is what wakes the disks. But this may be an import, so until it is proven it
// moves the place only by reading on from that very spot.
void Readers::come_back(Reader& reader, const Access& access, const Place& place) {
  const Window& held = place.window;
  reader.is_vouched_for = true;
  reader.used = std::max(reader.used, held.ahead / growth + 1);
  reader.recent_pages = 0.001;  // Its own first step outweighs this.
  reader.recent_seconds = reader.recent_pages * to_seconds(held.pace);
  reader.window.stale_before = env_.now();

  const std::string &owner = place.client.user, &user = access.client.user;
  if (!owner.empty() && !user.empty() && owner != user) return;
  reader.place = place.id;
  const std::size_t pages_before = held.chapter == access.chapter ? 0 : held.chapter->pages();
  const std::ptrdiff_t past =
      static_cast<std::ptrdiff_t>(pages_before + access.last) - static_cast<std::ptrdiff_t>(held.page);
  if (past <= 3 && !place.is_pinned) reader.pages_to_place = -past;
}

/// `gap` is to the first of the new pages, and `pages` to the last.
void Readers::step(Reader& reader, const Access& access, std::size_t gap, std::size_t pages) {
  const TimePoint now = env_.now();
  const auto count = static_cast<double>(pages);
  const bool is_sliced = access.chapter->is_sliced();
  // A break is not the pace. A player fills its buffer in bursts, so its pace shows only over a minute or so.
  const double longest = std::max(1 + 4 * count * to_seconds(reader.window.pace), is_sliced ? 30.0 : 0);
  const double seconds = std::min(to_seconds(now - reader.stepped), longest);
  const double decay = is_sliced ? 60 / (60 + seconds) : 0.8;
  reader.is_slow = now - reader.stepped >= 5s;
  reader.recent_seconds = reader.recent_seconds * decay + seconds;
  reader.recent_pages = reader.recent_pages * decay + count;
  reader.stepped = now;
  reader.used += pages - gap + 1;
  const Window& from = reader.window;
  if (from.chapter != access.chapter && from.page + 4 < from.chapter->pages()) {
    reader.steps = 0;
    reader.pages_to_place.reset();
  }
  move(reader, access.chapter, access.last);
  if (reader.pages_to_place) *reader.pages_to_place -= static_cast<std::ptrdiff_t>(pages);

  if (gap > (access.chapter->is_media() ? access.chapter->pages_near() : 3) && !reader.is_trusted())
    reader.score = reader.steps = 0;
  if (!access.follows_a_pause) return;
  ++access.chapter->visit.paced_steps;
  reader.score = std::min(reader.score + 1, max_score);
  const Duration quickest = is_sliced ? quickest_slice : quickest_page;
  if (seconds >= to_seconds(quickest)) reader.steps = std::min(reader.steps + 1, proof);
  if (reader.score >= proof && !std::exchange(reader.is_proven, true)) {
    if (!reader.is_vouched_for) access.chapter->mount->refund(static_cast<int>(reader.window.ahead));
    // What looked like a service that swallows chapters was only its first look at this one.
    if (Reader* other = reader.client.is_neighbour() ? swallower_near(*access.chapter) : nullptr) {
      reader.place = reader.place != 0 ? reader.place : other->place;
      remove(*other);
    }
  }
  const bool ends_chapter = access.last + 1 == access.chapter->pages();
  // A look at the last page is not where someone stopped, and may be an import's.
  const bool reads_on = reader.pages_to_place ? reader.steps > (ends_chapter ? 0 : 1) && *reader.pages_to_place < 0
                                              : reader.steps == proof;
  if (reads_on && reader.recent_seconds >= to_seconds(quickest) * reader.recent_pages) keep_place(reader);
}

void Readers::lose_score(Reader& reader, int points) {
  reader.score = std::max(reader.score - points, 0);
  if (reader.score > 0 || !std::exchange(reader.is_proven, false)) return;
  deck_.withdraw(std::exchange(reader.place, 0));
}

void Readers::move(Reader& reader, const ChapterPtr& chapter, std::size_t page) {
  Window& window = reader.window;
  if (window.chapter != chapter) trace::mark(trace::Category::warm, "chapter opened");
  if (window.chapter && window.chapter->neighbour == &reader) window.chapter->neighbour = nullptr;
  if (reader.client.is_neighbour() && !reader.swallows_ahead) {
    if (chapter->neighbour != nullptr) remove(*chapter->neighbour);
    chapter->neighbour = &reader;
  }
  window.chapter = chapter;
  window.page = page;
}

void Readers::aim(Reader& reader) {
  Window& window = reader.window;
  const Mount& mount = *window.chapter->mount;
  window.pace = std::max<Duration>(pace_of(reader), 20ms);
  window.credit = reader.is_trusted() ? Window::Credit::earned
                  : reader.used > 0   ? Window::Credit::loan
                                      : Window::Credit::first_loan;
  std::size_t limit = max_unproven_pages;
  if (reader.is_trusted()) limit = std::max<std::size_t>(limit, max_lead / window.pace);
  if (!reader.is_exact) limit = std::min(limit, max_inexact_pages);
  if (mount.is_in_doubt(reader.client.audience())) limit = pages_for_a_trial;
  if (mount.needs_open_files() && window.chapter->shape && !window.chapter->is_one_file()) {
    limit = std::min(limit, scheduler_.share_of_open_files());
  }
  const std::size_t earned = growth * (1 + reader.used);
  window.is_refilling |= earned < limit + growth;
  window.ahead = reader.swallows_ahead ? Window::unbounded : std::min(earned, limit);
  window.chapters = reader.swallows_ahead ? 1 + *reader.swallows_ahead : Window::unbounded;
  // A media server's scan reads the start of every file and is gone. A player has a buffer to wait with.
  if (window.chapter->is_media() && !reader.is_trusted() && env_.now() - reader.jumped < 2s) window.ahead = 0;
  const bool holds = reader.is_slow && !reader.is_trusted() && scheduler_.limits.has_deck &&
                     scheduler_.limits.deck_bytes > 0 && !mount.obstacle_to_holding();
  window.held = holds ? held_for_a_slow_reader : 0;
  // A race has the kernel's own read-ahead, and ours would only take turns with it.
  if (reader.is_racing() || !mount.is_worth_warming(reader.client.audience(), env_.now())) window.ahead = 0;
  scheduler_.update(window);
}

void Readers::keep_place(Reader& reader) {
  reader.place = deck_.keep(reader.place, reader.client, reader.window.chapter,
                            reader.swallows_ahead ? 0 : reader.window.page, pace_of(reader), reader.swallows_ahead);
}

Reader& Readers::add(const Client& client) {
  if (readers_.size() >= max) {
    const auto worth = [](const Reader& reader) { return std::pair(reader.is_trusted(), reader.window.moved); };
    remove(*std::ranges::min_element(readers_, {}, worth));
  }
  Reader& reader = readers_.emplace_back(Reader{.id = ++last_id_, .client = client});
  if (!client.is_neighbour()) by_key_[client.key] = &reader;
  return reader;
}

void Readers::remove(Reader& reader) {
  scheduler_.remove(reader.window);
  if (const ChapterPtr& at = reader.window.chapter; at && at->neighbour == &reader) at->neighbour = nullptr;
  by_key_.erase(reader.client.key);
  readers_.erase(std::ranges::find(readers_, reader.id, &Reader::id));
}

Reader* Readers::with_id(std::uint64_t id) {
  const auto found = std::ranges::find(readers_, id, &Reader::id);
  return found == readers_.end() ? nullptr : &*found;
}

void Readers::forget(const std::function<bool(const Reader&)>& is_gone) {
  for (auto at = readers_.begin(); at != readers_.end();) {
    if (Reader& reader = *at++; is_gone(reader)) remove(reader);
  }
}

void Readers::forget_those_in(const Chapter& chapter) {
  forget([&](const Reader& reader) { return reader.window.chapter.get() == &chapter; });
}

bool Readers::is_present(const Reader& reader) const {
  const Duration silence = env_.now() - reader.window.moved;
  return reader.window.chapter->shape && silence < (reader.is_proven || reader.source == "api" ? Duration(10min) : 9s);
}

void Readers::tick() {
  const TimePoint now = env_.now();
  for (auto at = readers_.begin(); at != readers_.end();) {
    Reader& reader = *at++;
    const Chapter& chapter = *reader.window.chapter;
    if (now - reader.window.moved >= (reader.is_trusted() ? 30min : 10min)) {
      remove(reader);
    } else if (reader.is_racing() && reader.is_trusted() && chapter.demands == 0 && now - chapter.used >= 250ms) {
      reader.unpaused = 0;
      aim(reader);
    }
  }
  for (auto at = runs_.begin(); at != runs_.end();) {
    Run& run = at->second;
    settle(run);
    const bool is_over = now - run.last >= run_ends_after;
    if (is_over || now - run.reported >= 1min) report(run);
    for (const auto& [series, id] : run.swallowers) {
      if (Reader* reader = is_over ? with_id(id) : nullptr) keep_place(*reader);
    }
    at = is_over ? runs_.erase(at) : std::next(at);
  }
}

Readers::Run& Readers::run_on(Mount& mount) {
  const TimePoint now = env_.now();
  Run& run = runs_.try_emplace(&mount, Run{.reported = now}).first->second;
  run.last = now;
  return run;
}

void Readers::note_activity(const ChapterPtr& chapter, const Client& client, bool is_new) {
  const TimePoint now = env_.now();
  Chapter::Visit& visit = chapter->visit;
  const Reader* reader = find(client, *chapter);
  const bool is_known = reader != nullptr && reader->is_proven && !reader->swallows_ahead;
  if (now - std::exchange(chapter->used, now) >= run_ends_after) visit = {.client = client};
  visit.opens += is_new ? 1 : 0;
  if (is_known) return;
  Run& run = run_on(*chapter->mount);
  if (std::exchange(visit.is_in_run, true)) return;
  if (++run.count <= max_run) run.chapters.push_back(chapter);
  if (client.is_neighbour()) ++run.by_neighbours;
}

void Readers::note_listing(Mount& mount) { ++run_on(mount).listings; }

bool Readers::is_sweeping(const Mount& mount) const {
  const auto run = runs_.find(&mount);
  return run != runs_.end() && (run->second.count > max_run || run->second.listings > 3 * max_run);
}

bool Readers::seems_a_reader(const Client& client, const Chapter& chapter, std::size_t pages) const {
  const Reader* reader = find(client, chapter);
  if (reader != nullptr && reader->is_trusted() && !reader->swallows_ahead) return !reader->is_racing();
  return !is_sweeping(*chapter.mount) && (reader != nullptr ? reader->unpaused : 0) + pages <= chapter.pages_near();
}

// A service that swallows a chapter or three and then stops has a reader. One that goes on is a copy.
void Readers::settle(Run& run) {
  std::map<storage::Path, std::vector<ChapterPtr>> by_series;
  for (const ChapterPtr& chapter : run.chapters) {
    if (chapter->shape) by_series[chapter->shape->series].push_back(chapter);
  }
  const auto is_quiet = [&](const ChapterPtr& each) {
    return each->demands == 0 && !each->is_probing && env_.now() - each->used >= settles_after;
  };
  for (auto& [series, chapters] : by_series) {
    if (!std::ranges::all_of(chapters, is_quiet)) continue;
    std::erase_if(chapters, [&](const ChapterPtr& chapter) { return !was_swallowed(*chapter); });
    run.is_copy = run.is_copy || run.count > max_run || chapters.size() > max_swallowed;
    if (run.is_copy || chapters.empty()) continue;
    for (const ChapterPtr& chapter : chapters) std::erase(run.chapters, chapter);
    follow_swallower(run.swallowers[series], chapters);
  }
  if (!run.is_copy && run.count <= max_run) return;
  for (const auto& [series, id] : std::exchange(run.swallowers, {})) {
    if (Reader* reader = with_id(id)) remove(*reader);
  }
}

/// One that is in this chapter, or whose service would take it next.
Reader* Readers::swallower_near(const Chapter& chapter) {
  for (Reader& reader : readers_) {
    if (!reader.swallows_ahead || reader.client.key != chapter.visit.client.key) continue;
    ChapterPtr reached = reader.window.chapter;
    for (std::size_t ahead = 0; reached && ahead <= 1 + *reader.swallows_ahead; ++ahead) {
      if (reached.get() == &chapter) return &reader;
      reached = chapters_.find(reached->next);
    }
  }
  return nullptr;
}

bool Readers::was_swallowed(const Chapter& chapter) {
  const Chapter::Visit& visit = chapter.visit;
  const Reader* reader = find(visit.client, chapter);
  if (visit.paced_steps > visit.pages / 4 || (reader != nullptr && reader->steps == proof && !reader->swallows_ahead))
    return false;
  if (10 * visit.pages >= 9 * chapter.pages()) return true;
  if (!chapter.is_one_file() || !visit.client.is_neighbour()) return false;
  // What we warmed goes by too quickly to be seen.
  if (!chapter.was_swallowed && swallower_near(chapter) != nullptr) return true;
  const auto is_cached = [](const Part& part) { return part.sentinel.is_resident; };
  const auto cached =
      static_cast<std::size_t>(std::ranges::count_if(std::span(chapter.parts).first(chapter.pages()), is_cached));
  return 2 * visit.pages >= chapter.pages() && 10 * cached >= 9 * chapter.pages();
}

/// `swallowed` is in the order that they were begun. `id` is whom this series has had in this run, if anyone.
void Readers::follow_swallower(std::uint64_t& id, const std::vector<ChapterPtr>& swallowed) {
  ChapterPtr chapter = swallowed.front();
  const Client client = chapter->visit.client;
  Reader* const near = swallower_near(*chapter);
  Reader* const recent = with_id(id);
  Reader* reader = recent != nullptr && recent->client.key == client.key ? recent : near;
  if (reader == nullptr) reader = find(client, *chapter);
  if (reader == nullptr && !client.is_neighbour()) return;
  if (reader == nullptr) reader = &add(client);

  // The person is in the first chapter. Any that follow at once are the service's own preloading.
  const bool preloads = swallowed.size() > 1 || (reader == recent && reader->swallows_ahead);
  const std::size_t ahead = preloads ? 1 : reader->swallows_ahead.value_or(0);
  const ChapterPtr previous = chapters_.find(chapter->previous);
  if (reader == recent && reader->swallows_ahead && (reader->swallows_ahead == 0 || near == nullptr)) {
    chapter = reader->window.chapter;
  } else if (swallowed.size() == 1 && ahead == 1 && reader->window.chapter != chapter && previous && previous->shape) {
    chapter = previous;
  }

  reader->swallows_ahead = ahead;
  reader->source = client.is_neighbour() ? "watch" : "request";
  reader->is_proven = true;
  reader->is_exact = false;
  reader->unpaused = 0;
  reader->pages_to_place.reset();
  reader->window.moved = reader->window.stale_before = env_.now();
  move(*reader, chapter, chapter->shape ? chapter->pages() - 1 : 0);
  id = reader->id;
  for (const ChapterPtr& each : swallowed) {
    if (each->neighbour != nullptr) remove(*each->neighbour);
    each->was_swallowed = true;
    const bool is_certain = ahead > 0 || 2 * each->visit.pages >= each->pages();
    for (std::size_t page = 0; page < each->pages(); ++page)
      scheduler_.use(*each, page, client.audience(), {}, is_certain);
  }
  if (const Place* place = reader->place == 0 ? deck_.place_near(client, *swallowed.front(), 0) : nullptr) {
    reader->place = place->id;
  }
  reader->window.is_refilling = true;
  aim(*reader);
}

void Readers::report(Run& run) {
  if (!run.is_copy && run.by_neighbours <= max_run && run.listings <= 3 * max_run) return;
  if (run.by_neighbours + run.listings == 0 || run.last <= run.reported) return;
  const Duration took = run.last - std::exchange(run.reported, run.last);
  if (!std::exchange(run.is_counted, true)) ++sweeps_;
  tracer_.write_at(tracer_.ago(env_.now() - run.last), trace::Scan{.mode = "foreign", .ms = to_ms(took)});
}

}  // namespace pagewarm::plan
