#include "readahead/schedule/scheduler.h"

#include <algorithm>

namespace pagewarm::engine {
namespace {

using Credit = Window::Credit;

/// The next few pages are near at any pace.
constexpr std::size_t near_pages = 3;
/// Files due this soon are opened however far behind the chunks are, so that one which stalls has the time to. Later
/// ones wait until a chunk can follow, since on a real disk a gap between the two costs a second seek.
constexpr Duration stall_horizon = 4s;

bool has_more_to_request(const Part& part) { return part.state == Part::State::warming && part.requested < part.bytes; }

}  // namespace

std::uint64_t Scheduler::max_bytes_of(const Window& window) const {
  constexpr std::uint64_t max_window_bytes = 256 << 20, max_loan_for_a_page = 3 << 20;
  // A quarter is left for whoever comes next.
  const std::uint64_t share = env_.limits.budget_bytes / 4 * 3 / std::max<std::size_t>(earners_, 1);
  return std::min(share, window.credit == Credit::earned ? max_window_bytes : window.ahead * max_loan_for_a_page);
}

/// Calls `visit` for each part that the window wants, the soonest needed first, until that returns false.
template <class Visit>
void Scheduler::walk(const Window& window, bool may_look, Visit visit) const {
  if (window.ahead == 0 || !window.chapter->shape) return;
  const std::uint64_t max_bytes = max_bytes_of(window);
  std::uint64_t bytes = 0;
  ChapterPtr chapter = window.chapter;
  std::size_t page = std::min(window.page, chapter->pages() - 1) + window.held, distance = 0;
  const auto offer = [&](std::size_t part) {
    bytes += chapter->bytes_of(part);
    const Want want{chapter, part, distance, window.pace * static_cast<std::int64_t>(distance), bytes};
    return (bytes <= max_bytes || distance <= 1) && visit(want);
  };
  for (; chapter; page -= chapter->pages(), chapter = chapters_.next_after(chapter, may_look)) {
    const bool needs_opening = chapter != window.chapter || (window.credit == Credit::earned && window.held == 0);
    for (std::size_t part = chapter->pages(); needs_opening && part < chapter->parts.size(); ++part) {
      if (!offer(part)) return;
    }
    for (; page < chapter->pages(); ++page) {
      if (!offer(page) || distance++ == window.ahead) return;
    }
  }
}

void Scheduler::update(Window& window) { plan(window, windows_[&window]); }

void Scheduler::remove(Window& window) {
  if (auto node = windows_.extract(&window)) dequeue(node.mapped());
}

void Scheduler::update_all_near(const Chapter& chapter) {
  for (auto& [window, nexts] : windows_) {
    const Chapter& at = *window->chapter;
    if (&at == &chapter || (at.next && (at.next == chapter.path || at.next == chapter.previous))) plan(*window, nexts);
  }
}

void Scheduler::dequeue(Nexts& nexts) {
  for (Next& next : nexts) {
    if (next.chapter) next.queue->erase(next.place);
    next = {};
  }
}

void Scheduler::plan(Window& window, Nexts& nexts) {
  dequeue(nexts);
  if (!is_active(window)) return;
  bool is_full = true;
  walk(window, may_borrow(window, *window.chapter->disk), [&](const Want& want) {
    if (!needs_a_read(window, want)) return true;
    const Chapter& chapter = *want.chapter;
    const Part& part = chapter.parts[want.part];
    is_full = false;
    // Many reads at once in one file make the disk seek between them.
    if (!chapter.has_own_file(want.part) && chapter.reads >= 2) return false;
    if (!has_room(window, chapter, want.part)) return part.state != Part::State::warming;

    const Lane lane = Fetcher::lane_of(chapter, want.part);
    if (lane == head_lane && want.lead > stall_horizon && nexts[chunk_lane].chapter) return false;
    if (!nexts[lane].chapter) {
      Queue& queue = queues_[chapter.disk].lanes[lane];
      const bool is_urgent =
          window.credit == Credit::earned && (want.distance <= near_pages || want.lead <= stall_horizon);
      // A file that was slow to start is likely to be slow again, so it moves up by as much.
      const auto place = queue.emplace(want.lead - part.head_time, &window);
      nexts[lane] = {want.chapter, chapter.version, want.part, part.changes, is_urgent, &queue, place};
      env_.run_by(env_.now());
    }
    return !nexts[chunk_lane].chapter || (!nexts[head_lane].chapter && !chapter.is_one_file());
  });
  if (is_full) window.is_refilling = false;
}

bool Scheduler::needs_a_read(Window& window, const Want& want) const {
  const Chapter& chapter = *want.chapter;
  const Part& part = chapter.parts[want.part];
  if (part.state == Part::State::warming) return has_more_to_request(part);
  if (part.waiters > 0 || part.reads > 0) return false;
  // Ages count up to the window's last move, so that nothing is read again for a reader who has gone.
  const Duration age = window.moved - part.checked;
  if (part.state == Part::State::failed) return age >= 3s;

  const bool is_near = want.distance <= near_pages || want.lead <= chapter.disk->horizon();
  if (part.state == Part::State::cold || part.checked < window.stale_before) {
    // A disk that went to sleep under a reader would make a jump, or a page that was evicted, cost a wake-up.
    const bool may_sleep = window.moved - chapter.disk->last_io >= env_.policy.max_rest;
    window.is_refilling |=
        is_near || may_sleep || (2 * want.distance <= window.ahead && 2 * want.bytes <= max_bytes_of(window));
    return window.is_refilling;
  }
  if (want.distance == 0) return false;
  // A share's lookups lapse within seconds, and each costs its reader a round trip.
  if (want.distance <= near_pages && chapter.has_own_file(want.part)) return age >= 100ms;
  // The kernel may have dropped it. So a page gets another look whenever it has gone unchecked for as long as it has
  // left, which is a few times on its way to the reader.
  return is_near && age >= std::max<Duration>(want.lead, 1s);
}

bool Scheduler::may_borrow(const Window& window, const Disk& disk) const {
  return window.credit == Credit::earned ||
         disk.loans < env_.policy.max_loans / (window.credit == Credit::loan ? 1 : 2);
}

bool Scheduler::has_room(const Window& window, const Chapter& chapter, std::size_t part) const {
  // Reading just ahead of a player's first bursts would hide how far they go.
  const bool is_in_a_burst = window.credit != Credit::earned && chapter.demands > 0 && chapter.is_media();
  const bool is_begun = chapter.parts[part].state != Part::State::cold;
  return (is_begun || (!is_in_a_burst && may_borrow(window, *chapter.disk))) && fetcher_.has_room(chapter, part);
}

void Scheduler::read_when_idle(ReadJob job, Env::Done<ReadResult> done) {
  queues_[chapters_.disks.of(job.path)].idle.emplace_back(std::move(job), std::move(done));
  env_.run_by(env_.now());
}

void Scheduler::dispatch() {
  const auto may_start = [this] { return env_.now() >= fetcher_.next_start(); };
  for (auto& [disk, queues] : queues_) {
    for (const Lane lane : {head_lane, chunk_lane}) {
      while (!queues.lanes[lane].empty() && may_start() && start_one(*disk, lane, queues.lanes[lane])) {
      }
    }
    if (!queues.idle.empty() && may_start() && disk->slots.in_flight() == 0 &&
        disk->slots.admits(chunk_lane, false, env_.now())) {
      fetcher_.read(disk, std::move(queues.idle.front().first), queues.idle.front().second);
      queues.idle.pop_front();
    }
  }
  std::erase_if(queues_, [](const auto& each) {
    return each.second.idle.empty() && std::ranges::all_of(each.second.lanes, &Queue::empty);
  });
  // A read or a wait that stalls frees its slot without any event.
  if (!queues_.empty()) env_.run_by(std::max(fetcher_.next_start(), env_.now() + 25ms));
}

/// False if there is no slot.
bool Scheduler::start_one(Disk& disk, Lane lane, const Queue& queue) {
  constexpr int max_tried = 16;
  int tried = 0;
  for (const auto& [lead, queued] : queue) {
    Window* const window = queued;  // Planning takes it out of the queue.
    Nexts& nexts = windows_.at(window);
    const Next next = nexts[lane];
    const Chapter& chapter = *next.chapter;
    // Another window, or the reader, may have got there since.
    const bool stands = chapter.version == next.version && chapter.parts[next.part].changes == next.changes &&
                        has_room(*window, chapter, next.part);
    if (stands) {
      // Its reader is due sooner than the file stalled for, and a neighbour who finds it unfinished stalls again.
      const bool is_rushed = lane == chunk_lane && lead < 0s && disk.slots.admits_a_rush() &&
                             chapter.parts[next.part].head_time > disk.slots.limit(head_lane).stall_after();
      if (!is_rushed && !disk.slots.admits(lane, next.is_urgent, env_.now())) {
        if (next.is_urgent || ++tried == max_tried) return false;
        continue;
      }
      fetcher_.fetch(next.chapter, next.part, window->credit != Credit::earned, is_rushed, [this, window] {
        if (windows_.contains(window)) update(*window);
      });
    }
    plan(*window, nexts);
    return true;
  }
  return false;
}

bool Scheduler::sweep() {
  const TimePoint now = env_.now();
  const bool is_short_of_room = fetcher_.unread_bytes() > env_.limits.budget_bytes / 4 * 3;
  earners_ = std::ranges::count_if(windows_, [&](const auto& each) {
    return each.first->credit == Credit::earned && each.first->ahead > 0 && is_active(*each.first);
  });
  bool has_more = false;
  for (const auto& [window, nexts] : windows_) {
    const bool active = is_active(*window);
    has_more = has_more || active;
    if (!active && is_short_of_room) continue;
    if (active) window->chapter->kept_open = now;
    walk(*window, false, [&](const Want& want) {
      want.chapter->parts[want.part].wanted = want.chapter->wanted = now;
      if (active) want.chapter->kept_open = now;
      return true;
    });
  }
  // What a window has left is kept for a while, as people step back and forth.
  has_more = fetcher_.sweep(is_short_of_room ? 1s : 10s) || has_more;
  for (auto& [window, nexts] : windows_) plan(*window, nexts);
  return has_more;
}

Scheduler::Lead Scheduler::lead_of(const Window& window) const {
  const std::size_t held = window.held - std::min<std::size_t>(window.held, 1);
  Lead lead{held, held * window.chapter->bytes_of(0)};
  walk(window, false, [&](const Want& want) {
    if (want.distance + window.held == 0 || want.part >= want.chapter->pages()) return true;
    const Part& part = want.chapter->parts[want.part];
    if (part.was_cached) lead = {lead.pages + 1, lead.bytes + want.chapter->bytes_of(want.part)};
    return part.was_cached;
  });
  return lead;
}

std::size_t Scheduler::queued() const {
  std::size_t count = 0;
  for (const auto& [window, nexts] : windows_) {
    if (!nexts[head_lane].chapter && !nexts[chunk_lane].chapter) continue;
    walk(*window, false, [&](const Want& want) {
      const Part& part = want.chapter->parts[want.part];
      count += part.state == Part::State::cold || has_more_to_request(part) ? 1 : 0;
      return true;
    });
  }
  return count;
}

}  // namespace pagewarm::engine
