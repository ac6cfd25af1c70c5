#include "readahead/plan/scheduler.h"

#include <algorithm>
#include <set>

namespace pagewarm::plan {
namespace {

using PageState = Ledger::Page::State;

/// Pages due this soon are touched at once, however far behind the fills are, so that a file which stalls has the time
/// to. Later ones wait until a fill can follow, since on a real disk a gap between the two costs a second seek.
constexpr Duration touch_horizon = 4s;
/// A chapter outlasts its last reader by this, as clients step back and forth at a chapter's end.
constexpr Duration chapter_lingers = 3s;
/// A batch stays open this long after its last read, in case its reader's reach is about to grow.
constexpr Duration batch_lingers = 600ms;
constexpr Duration counts_as_active = 1min;
constexpr Duration retry_failed_after = 3s;

}  // namespace

void Scheduler::moved(ReaderId reader, Position position, TimePoint now) {
  Ledger::Chapter& chapter = ledger_.chapters().at(position.page.chapter);
  const auto [route, is_new] = routes_.try_emplace(reader, position, now);
  const bool enters = is_new || route->second.position().page.chapter != position.page.chapter;
  route->second.move(position, now);
  chapter.last_wanted = now;

  if (position.kind == Position::Kind::reading) {
    ledger_.count_visit(position.page);
    ledger_.take(position.page, now);
  } else if (position.kind == Position::Kind::roughly) {
    if (enters) ledger_.count_visit(position.page);
    chapter.is_read_unseen = true;
  }
}

void Scheduler::aim(ReaderId reader, Reach reach, std::optional<ChapterId> next) {
  if (const auto route = routes_.find(reader); route != routes_.end()) route->second.aim(reach, next);
}

Scheduler::Wait Scheduler::wait_began(MountId mount, std::optional<PageId> page, TimePoint now) {
  throttle(mount).wait_began(++last_id_, !page || !is_foreseen(*page), now);
  if (page) ledger_.add_waiters(*page, 1);
  return {last_id_, mount, page};
}

// A page that merely comes next is a preload, even if read-ahead has yet to get a read in. Taken for blank screens, the
// preloads of several readers would keep it out for good.
bool Scheduler::is_foreseen(PageId page) const {
  if (ledger_.chapter(page.chapter).batch || ledger_.page(page).state != PageState::cold) return true;
  return std::ranges::any_of(routes_, [&](const auto& each) { return each.second.comes_next(page); });
}

void Scheduler::wait_ended(const Wait& wait) {
  throttle(wait.mount).wait_ended(wait.id);
  if (wait.page) ledger_.add_waiters(*wait.page, -1);
}

std::vector<Read> Scheduler::next(TimePoint now) {
  std::vector<Candidate> queue = candidates(now);
  std::ranges::sort(queue, {}, [](const Candidate& each) { return std::pair(each.due, each.read.page); });

  std::vector<Read> reads;
  std::set<std::pair<MountId, Step>> full;
  for (auto& [read, due] : queue) {
    const Ledger::Chapter& chapter = ledger_.chapter(read.page.chapter);
    const bool is_early = read.step == Step::touch && due > touch_horizon && full.contains({chapter.mount, Step::fill});
    // Many reads at once in one file make the disk seek between them.
    const bool is_crowded = chapter.is_one_file && chapter.reads >= 2;
    if (is_early || is_crowded || ledger_.page(read.page).is_busy) continue;
    // Its reader is due sooner than the file took to start, and a neighbour who finds it unfinished waits that again.
    const bool is_rushed = read.step == Step::fill && due < 0s && throttle(chapter.mount).admits_a_rush();
    if ((!is_rushed && full.contains({chapter.mount, read.step})) || !has_room_for(read, now)) continue;
    if (is_rushed) {
      read.length = rush_bytes;
    } else if (!throttle(chapter.mount).admits(read.step, now)) {
      full.emplace(chapter.mount, read.step);
      continue;
    }
    read.id = ++last_id_;
    throttle(chapter.mount).started(read.id, read.step, now);
    ledger_.started(read, now);
    reads.push_back(read);
  }
  in_flight_ += reads.size();
  queued_ = queue.size() - reads.size();
  is_busy_ = in_flight_ > 0 || !full.empty();
  tidy(now);
  return reads;
}

std::vector<Scheduler::Candidate> Scheduler::candidates(TimePoint now) {
  const auto active =
      std::ranges::count_if(routes_, [&](const auto& each) { return now - each.second.moved_at() < counts_as_active; });
  // A quarter is left for whoever comes next.
  const std::uint64_t share = budget_.bytes() * 3 / 4 / std::max<std::uint64_t>(active, 1);

  std::vector<Candidate> found;
  std::set<PageId> unfinished;
  for (auto& [reader, route] : routes_) {
    const bool refilling = route.is_refilling(ledger_, share);
    for (const Want& want : route.wants(ledger_, share, now)) {
      const std::optional<Read> read = step_for(want, route, refilling);
      const Ledger::Page& page = ledger_.page(want.page);
      if (page.state == PageState::partial || (read && brings_bytes(read->step))) unfinished.insert(want.page);
      if (read && !page.is_busy && page.waiters == 0) found.push_back({*read, want.due - page.touch_took});
    }
  }
  unfinished_.clear();
  for (const PageId& page : unfinished) ++unfinished_[page.chapter];
  return found;
}

std::optional<Read> Scheduler::step_for(const Want& want, const Route& route, bool refilling) const {
  const Ledger::Page& page = ledger_.page(want.page);
  // Measured up to the reader's last move, so that nothing is retried or checked for a reader who has gone.
  const Duration age = route.moved_at() - page.since;
  const bool is_one_file = ledger_.chapter(want.page.chapter).is_one_file;
  const bool is_soon = want.distance <= 4 || (want.due <= touch_horizon && page.state == PageState::warm);
  switch (page.state) {
    case PageState::partial:
      return Read{.page = want.page, .step = Step::fill, .offset = page.done, .length = slice_bytes};
    case PageState::warm:
    case PageState::taken:
      // Not the very next page: a neighbour may be opening it, and some mounts drop a file's cache at each open.
      if (want.distance >= 2 && is_soon && age >= std::max<Duration>(1s, 3 * route.pace())) {
        return Read{.page = want.page, .step = Step::check};
      }
      if (page.state == PageState::taken || is_one_file || want.distance > Route::glance_pages) return std::nullopt;
      if (page.looked_up >= route.moved_at()) return std::nullopt;
      return Read{.page = want.page, .step = Step::look};
    case PageState::failed:
      if (age < retry_failed_after) return std::nullopt;
      [[fallthrough]];
    case PageState::cold:
      if (!refilling) return std::nullopt;
      if (is_one_file) return Read{.page = want.page, .step = Step::fill, .length = slice_bytes};
      return Read{.page = want.page, .step = Step::touch, .length = touch_bytes};
  }
  return std::nullopt;
}

bool Scheduler::has_room_for(const Read& read, TimePoint now) {
  const Totals& totals = ledger_.totals();
  const Ledger::Chapter& chapter = ledger_.chapter(read.page.chapter);
  const bool opens_a_file = !chapter.is_one_file && !chapter.kept.contains(read.page.page);
  const std::uint64_t cost = ledger_.cost(read);
  // A touch is only worth it if the fills can follow.
  const std::uint64_t needed = read.step == Step::touch ? std::max(cost, ledger_.expected_bytes(read.page)) : cost;
  if (needed > budget_.bytes()) return false;
  const bool fits = needed == 0 || totals.unread_bytes + needed <= budget_.bytes();
  if (fits && (!opens_a_file || totals.kept_files < most_kept_files)) return true;
  drop_idlest_reader(now);
  return false;
}

// One at a time: what it held comes free only when its chapters retire.
void Scheduler::drop_idlest_reader(TimePoint now) {
  const auto is_lingering = [&](const auto& chapter) {
    return std::ranges::none_of(routes_, [&](const auto& each) { return each.second.includes(chapter.first); });
  };
  const auto idlest = std::ranges::min_element(routes_, {}, [](const auto& each) { return each.second.moved_at(); });
  if (routes_.size() < 2 || now - idlest->second.moved_at() < counts_as_active) return;
  if (std::ranges::none_of(ledger_.chapters(), is_lingering)) routes_.erase(idlest);
}

void Scheduler::tidy(TimePoint now) {
  std::vector<ChapterId> retiring;
  for (auto& [id, chapter] : ledger_.chapters()) {
    std::vector<const Route*> routes;
    for (const auto& [reader, route] : routes_) {
      if (route.includes(id)) routes.push_back(&route);
    }
    if (chapter.batch) {
      Batch& batch = *chapter.batch;
      batch.pages = std::max(batch.pages, batch.done + batch.skipped + batch.failed + unfinished_[id]);
      const bool is_over = routes.empty() || now - batch.ended >= (unfinished_[id] == 0 ? batch_lingers : 5s);
      if (is_over && chapter.reads == 0) ledger_.close_batch(id, routes.empty());
    }
    is_busy_ = is_busy_ || chapter.batch || routes.empty();
    if (routes.empty()) {
      if (chapter.reads == 0 && now - chapter.last_wanted >= chapter_lingers) retiring.push_back(id);
      continue;
    }
    chapter.last_wanted = now;
    for (auto kept = chapter.kept.begin(); kept != chapter.kept.end();) {
      const PageId page{id, *kept++};
      const auto is_near = [&](const Route* route) { return route->is_near(ledger_, page); };
      if (!ledger_.page(page).is_busy && std::ranges::none_of(routes, is_near)) ledger_.release(page);
    }
  }
  for (const ChapterId id : retiring) ledger_.retire(id);
}

void Scheduler::finished(const Read& read, const Outcome& outcome, TimePoint now) {
  // Only like reads compare: a short last slice, or a read answered from memory, would pass for quick storage, and a
  // fill beside a reader's own read would time that one.
  const bool is_slice = read.length == slice_bytes && outcome.page_bytes >= read.offset + read.length;
  const bool is_telling = outcome.found == Outcome::Found::read && (read.step == Step::touch || is_slice) &&
                          outcome.took >= 1ms && (read.step == Step::touch || ledger_.page(read.page).waiters == 0);
  throttle(ledger_.chapter(read.page.chapter).mount)
      .finished(read.id, is_telling ? std::optional(outcome.took) : std::nullopt, now);

  if (!brings_bytes(read.step) && ledger_.page(read.page).state == PageState::warm) {
    if (outcome.found == Outcome::Found::evicted) budget_.found_evicted();
    if (outcome.found == Outcome::Found::cached) budget_.found_cached();
  }
  ledger_.finished(read, outcome, now);
  --in_flight_;
}

std::size_t Scheduler::width() const {
  std::size_t widest = 0;
  for (const auto& [mount, each] : throttles_) widest = std::max(widest, each.width(Step::touch));
  return widest;
}

}  // namespace pagewarm::plan
