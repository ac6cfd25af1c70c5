#include "readahead/plan/scheduler.h"

#include <algorithm>

namespace pagewarm::plan {
namespace {

using Credit = Window::Credit;
using Found = ReadResult::Found;
using Holding = Part::Holding;
using State = Part::State;

/// The next few pages are near at any pace.
constexpr std::size_t near_pages = 3;
/// Pages that a service may read again on coming back. The rest of `Window::behind` comes after all else.
constexpr std::size_t near_behind = 8;
/// Files due this soon are opened however far behind the chunks are, so that one which stalls has the time to. Later
/// ones wait until a chunk can follow, since on a real disk a gap between the two costs a second seek.
constexpr Duration stall_horizon = 4s;
/// What a window has left is kept this long, as people step back and forth.
constexpr Duration usual_grace = 10s;
constexpr std::uint64_t max_window_bytes = 256 << 20, max_bytes_for_each_page = 3 << 20, max_rush_bytes = 4 << 20;

bool is_loan(Credit credit) { return credit == Credit::first_loan || credit == Credit::loan; }

Lane lane_of(const Chapter& chapter, std::size_t part) {
  return chapter.has_own_file(part) && chapter.parts[part].state != State::warming ? head_lane : chunk_lane;
}

bool has_more_to_request(const Part& part) { return part.state == State::warming && part.requested < part.bytes; }

}  // namespace

struct Scheduler::Read {
  ChapterPtr chapter;
  std::uint64_t version = 0;
  std::size_t part = 0;
  std::uint64_t offset = 0, length = 0;  ///< Within the part.
  Mount* mount = nullptr;
  ReadSlots::FlightId flight;
  Duration idle{};
  const Window* window = nullptr;
  std::uint64_t entry_id = 0;
  bool is_on_loan = false, is_new = false, is_for_deck = false;
  std::uint64_t warmed_before = 0;  ///< In all, when it began.
};

std::uint64_t Scheduler::max_bytes_of(const Window& window) const {
  if (window.credit == Credit::deck) return window.max_bytes;
  // A quarter is left for whoever comes next.
  const std::uint64_t share = limits.budget_bytes / 4 * 3 / std::max<std::size_t>(earners_, 1);
  return std::min({share, max_window_bytes, is_loan(window.credit) ? window.ahead * max_bytes_for_each_page : share});
}

/// Calls `visit` for each part that the window wants, the most useful first, until that returns false.
template <class Visit>
void Scheduler::walk(const Window& window, bool may_look, Visit visit) const {
  if (window.ahead == 0 || !window.chapter || !window.chapter->shape) return;
  const bool is_deck = window.credit == Credit::deck;
  const std::uint64_t max_bytes = max_bytes_of(window);
  // Nobody is waiting for the deck.
  Duration delay = is_deck ? window.chapter->mount->horizon() : Duration{};
  std::uint64_t bytes = 0;
  std::size_t parts = 0;
  bool goes_on = true;
  const auto offer = [&](const ChapterPtr& chapter, std::size_t part, std::size_t distance, std::uint64_t counted = 0) {
    if (!goes_on) return;
    bytes += chapter->bytes_of(part) - counted;
    const Duration lead = delay + window.pace * static_cast<std::int64_t>(distance);
    const bool fits = bytes <= max_bytes && ++parts <= window.max_parts;
    goes_on = (fits || (distance <= 1 && !is_deck)) && visit(Want{chapter, part, distance, lead, bytes});
  };
  const auto offer_opening = [&](const ChapterPtr& chapter, std::size_t distance) {
    for (std::size_t part = chapter->pages(); part < chapter->first_header_part(); ++part)
      offer(chapter, part, distance);
  };

  const std::size_t page = std::min(window.page, window.chapter->pages() - 1), behind = std::min(window.behind, page);
  if (!is_loan(window.credit) || window.held > 0) offer_opening(window.chapter, 0);
  for (std::size_t back = 1; back <= std::min(behind, near_behind); ++back) offer(window.chapter, page - back, 0);

  ChapterPtr chapter = window.chapter;
  std::size_t end = 0;
  for (std::size_t left = window.ahead + 1, distance = 0, crossed = 0; goes_on;) {
    for (end = crossed == 0 ? page : 0; end < chapter->pages() && left > 0 && goes_on; --left)
      offer(chapter, end++, distance++);
    if (is_deck && crossed == 0 && chapter->is_all_but_finished_at(page)) left = window.ahead;
    if (!goes_on || left == 0 || crossed++ == window.chapters) break;
    ChapterPtr next = chapters_.next_after(chapter, may_look);
    if (!next) break;
    offer_opening(chapter = std::move(next), distance);
  }

  delay += 10min;
  const auto offer_headers = [&](const ChapterPtr& of, std::size_t first_offered, std::size_t end_offered) {
    for (std::size_t part = of->first_header_part(); window.wants_headers && part < of->parts.size(); ++part) {
      offer(of, part, 0, of->header_bytes_among(part, first_offered, end_offered));
    }
  };
  const bool has_crossed = chapter != window.chapter;
  offer_headers(window.chapter, page - std::min(behind, near_behind), has_crossed ? window.chapter->pages() : end);
  if (has_crossed) offer_headers(chapter, 0, end);
  for (std::size_t back = near_behind + 1; back <= behind; ++back) offer(window.chapter, page - back, 0);
}

void Scheduler::update(Window& window) {
  const auto [entry, is_new] = entries_.try_emplace(&window);
  if (is_new) entry->second = {&window, ++last_id_};
  needs_sweep_ = true;
  plan(entry->second);
}

void Scheduler::remove(Window& window) {
  const auto entry = entries_.find(&window);
  if (entry == entries_.end()) return;
  dequeue(entry->second);
  entries_.erase(entry);
  needs_sweep_ = true;
}

void Scheduler::update_all_near(const Chapter& chapter) {
  for (auto& [window, entry] : entries_) {
    const Chapter* at = window->chapter.get();
    const bool is_near =
        at == &chapter || (at != nullptr && at->next && (at->next == chapter.path || at->next == chapter.previous));
    if (is_near) plan(entry);
  }
}

void Scheduler::dequeue(Entry& entry) {
  for (Next& next : entry.next) {
    if (next.queue == nullptr) continue;
    next.queue->erase(next.place);
    --in_queues_;
    next = {};
  }
}

void Scheduler::plan(Entry& entry) {
  dequeue(entry);
  Window& window = *entry.window;
  if (!is_active(window) || !window.chapter) return;
  const bool is_deck = window.credit == Credit::deck;
  bool is_full = true;
  walk(window, !is_loan(window.credit) || has_allowance(window, *window.chapter->mount), [&](const Want& want) {
    Chapter& chapter = *want.chapter;
    Part& part = chapter.parts[want.part];
    if (wants_held(window, want)) part.wanted_held = env_.now();
    if (!needs_a_read(window, want)) return true;
    is_full = false;
    // Many reads at once in one file make the disk seek between them.
    if (!chapter.has_own_file(want.part) && chapter.reads >= (is_deck ? 1 : 2)) return false;
    if (!has_room(window, chapter, want.part)) return part.state != State::warming;

    const Lane lane = lane_of(chapter, want.part);
    if (lane == head_lane && want.lead > stall_horizon && entry.next[chunk_lane].chapter) return false;
    if (Next& next = entry.next[lane]; !next.chapter) {
      // A file that was slow to start is likely to be slow again, so it moves up by as much.
      Queue& queue = queues_[chapter.mount][lane];
      const bool is_urgent =
          window.credit == Credit::earned && (want.distance <= near_pages || want.lead <= stall_horizon);
      ++in_queues_;
      next = {want.chapter,
              chapter.version,
              want.part,
              part.changes,
              is_urgent,
              &queue,
              queue.emplace(want.lead - part.head_time, &entry)};
    }
    return !entry.next[chunk_lane].chapter || (!entry.next[head_lane].chapter && !chapter.is_one_file());
  });
  if (is_full) window.is_refilling = false;
  if (entry.next[head_lane].chapter || entry.next[chunk_lane].chapter) env_.run_by(env_.now());
}

bool Scheduler::wants_held(const Window& window, const Want& want) const {
  if (window.credit == Credit::deck) return true;
  return window.held > 0 && want.distance <= window.held && want.bytes <= limits.deck_bytes / 8;
}

bool Scheduler::needs_a_read(Window& window, const Want& want) const {
  const Chapter& chapter = *want.chapter;
  const Part& part = chapter.parts[want.part];
  if (part.state == State::warming) return has_more_to_request(part);
  if (part.waiters > 0 || part.reads > 0) return false;
  // Ages count up to the window's last move, so that nothing is read again for a reader who has gone.
  const Duration age = window.moved - part.checked;
  if (part.state == State::failed) return age >= 3s;
  if (window.credit == Credit::deck) return part.holding == Holding::no;
  if (wants_held(window, want) && part.holding == Holding::no && may_hold_more()) return true;

  const bool is_near = want.distance <= near_pages || want.lead <= chapter.mount->horizon();
  if (part.state == State::cold || (part.checked < window.stale_before && part.holding != Holding::yes)) {
    window.is_refilling |= is_near || (2 * want.distance <= window.ahead && 2 * want.bytes <= max_bytes_of(window));
    return window.is_refilling;
  }
  if (want.distance == 0) return false;
  // A share's lookups lapse within seconds, and each costs its reader a round trip.
  if (want.distance <= near_pages && chapter.has_own_file(want.part)) return age >= 100ms;
  // The kernel may have dropped it. So a page gets another look whenever it has gone unchecked for as long as it has
  // left, which is a few times on its way to the reader.
  return is_near && part.holding != Holding::yes && age >= std::max<Duration>(want.lead, 1s);
}

bool Scheduler::has_allowance(const Window& window, const Mount& mount) {
  return mount.allowance > (window.credit == Credit::first_loan ? Mount::max_allowance / 2 : 0);
}

bool Scheduler::has_room(const Window& window, const Chapter& chapter, std::size_t index) const {
  const Part& part = chapter.parts[index];
  if (window.credit == Credit::deck) return part.state == State::warming || may_hold_more();
  if (part.unread > 0 && part.was_cached) return true;
  // Reading just ahead of a player's burst would hide how far that goes.
  const bool is_in_a_burst = chapter.demands > 0 && chapter.is_media();
  if (is_loan(window.credit) && part.state == State::cold && (is_in_a_burst || !has_allowance(window, *chapter.mount)))
    return false;
  const std::uint64_t bytes = chapter.bytes_of(index) - (part.state == State::warming ? part.requested : 0);
  return unread_bytes_ + bytes_in_flight_ + std::min(bytes, chunk_bytes) <= limits.budget_bytes;
}

void Scheduler::dispatch() {
  for (auto& [mount, queues] : queues_) {
    for (const Lane lane : {head_lane, chunk_lane}) {
      while (!queues[lane].empty() && env_.now() >= next_start_ && start_one(*mount, lane, queues[lane])) {
      }
      // A read or a wait that stalls frees its slot without any event.
      if (!queues[lane].empty()) env_.run_by(std::max(next_start_, env_.now() + 25ms));
    }
  }
}

/// False if there is no slot.
bool Scheduler::start_one(Mount& mount, Lane lane, const Queue& queue) {
  constexpr int max_tried = 16;
  const TimePoint now = env_.now();
  int tried = 0;
  for (const auto& [lead, entry] : queue) {
    const Next next = entry->next[lane];
    const Chapter& chapter = *next.chapter;
    const Window& window = *entry->window;
    // Another window, or the reader, may have got there since.
    const bool stands = chapter.version == next.version && lane_of(chapter, next.part) == lane &&
                        chapter.parts[next.part].changes == next.changes && has_room(window, chapter, next.part);
    if (stands) {
      // Its reader is due sooner than the file stalled for, and a neighbour who finds it unfinished stalls again.
      const bool is_rushed = lane == chunk_lane && lead < 0s && mount.slots.admits_a_rush() &&
                             chapter.parts[next.part].head_time > mount.slots.limit(head_lane).stall_after();
      // A backup would keep it waiting for good. Other readers' pages still come first.
      const bool is_overdue = window.was_just_left && now - window.moved >= 3s && !mount.slots.has_foreseen_demand();
      if (!is_rushed && !mount.slots.admits(lane, next.is_urgent || is_overdue, now)) {
        if (next.is_urgent || ++tried == max_tried) return false;
        continue;
      }
      start(entry, next.chapter, next.part, is_rushed);
    }
    plan(*entry);
    return true;
  }
  return false;
}

// A neighbour waits for our read, which has the page's first bytes locked, and only then starts its own. Each open file
// may pay a seek or a stall, so it would wait twice, unless the rest is asked for behind ours.
void Scheduler::hurry(const ChapterPtr& chapter, std::size_t page) {
  const Part& part = chapter->parts[page];
  const bool is_unfinished = part.state == State::warming && (!part.bytes || part.requested < *part.bytes);
  if (is_unfinished && !part.was_cached && chapter->has_own_file(page) && chapter->mount->slots.admits_a_rush()) {
    start(nullptr, chapter, page, true);
  }
}

void Scheduler::start(const Entry* entry, const ChapterPtr& chapter, std::size_t index, bool is_rushed) {
  const TimePoint now = env_.now();
  Part& part = chapter->parts[index];
  Mount& mount = *chapter->mount;
  const Lane lane = lane_of(*chapter, index);
  Read read{.chapter = chapter, .version = chapter->version, .part = index, .mount = &mount};
  if (entry != nullptr) std::tie(read.window, read.entry_id) = std::pair(entry->window, entry->id);
  read.is_for_deck = entry != nullptr && entry->window->credit == Credit::deck;
  if (part.state != State::warming) {
    read.is_new = part.state != State::warm;
    read.is_on_loan = read.is_new && is_loan(entry->window->credit) && index < chapter->pages();
    mount.allowance -= read.is_on_loan ? 1 : 0;
    part.state = State::warming;
    part.requested = 0;
    part.wanted = now;
  }

  ReadJob job{.path = chapter->path_of(index), .extents = chapter->extents_of(index), .is_head = lane == head_lane};
  read.offset = part.requested;
  read.length = chapter->bytes_of(index);
  if (index < chapter->first_header_part()) {
    storage::Extent& extent = job.extents.front();
    // A file that is opened afresh may have any length by now.
    const std::uint64_t left = (job.is_head || !part.bytes ? max_window_bytes : *part.bytes) - read.offset;
    read.length = std::min(left, job.is_head ? head_bytes : is_rushed ? max_rush_bytes : chunk_bytes);
    extent = {extent.offset + read.offset, read.length};
    job.rest = {extent.offset, left};
  }
  // Going by its name again renews the lookup. The storage shares a file that is still open.
  if (!job.is_head) job.file = chapter->has_own_file(index) ? part.file : chapter->file;

  // A page that is being read hides its own sentinel, but an opening holds those of others.
  if (index >= chapter->pages()) chapter->touch(index);
  part.requested += read.length;
  ++part.reads;
  ++part.changes;
  ++chapter->reads;
  bytes_in_flight_ += read.length;
  if (limits.bytes_per_second) next_start_ = std::max(next_start_, now) + time_to_transfer(read.length);
  read.idle = mount.idle_for(now);
  read.warmed_before = account.totals().warmed_bytes;
  read.flight = mount.slots.start(lane, now);
  if (read.is_new && !chapter->batch) chapter->batch = {.began = now, .ended = now, .idle = read.idle};
  if (read.is_new && index < chapter->pages()) ++chapter->batch->pages;
  env_.read(std::move(job), [this, read](ReadResult result) { finish(read, std::move(result)); });
}

Duration Scheduler::time_to_transfer(std::uint64_t bytes) const {
  return from_seconds(static_cast<double>(bytes) / *limits.bytes_per_second);
}

void Scheduler::finish(const Read& read, ReadResult result) {
  const TimePoint now = env_.now();
  Chapter& chapter = *read.chapter;
  const bool is_current = chapter.version == read.version;
  const bool is_head = read.flight->lane == head_lane;
  std::uint64_t bytes = read.length;
  if (is_current && result.file && read.part < chapter.pages() && !chapter.is_one_file()) {
    const std::uint64_t size = std::min(result.file->attributes().size, max_window_bytes);
    chapter.parts[read.part].bytes = chapter.typical_bytes = size;
    bytes = std::min(bytes, size - std::min(size, read.offset));
  }

  // Only like reads compare: a short last chunk would pass for quick storage, and one beside a reader's own read of
  // that page would time that one.
  const bool was_fetched = result.found == Found::fetched;
  const bool is_full_chunk = is_current && bytes == chunk_bytes && read.part < chapter.first_header_part();
  const bool is_telling = was_fetched && (is_head || (is_full_chunk && chapter.parts[read.part].waiters == 0));
  if (was_fetched && is_head) read.mount->note_first_read(result.read_time);
  const Duration took = result.open_time + result.read_time;
  read.mount->slots.finish(read.flight, is_telling ? std::optional(took) : std::nullopt, now);
  --chapter.reads;
  bytes_in_flight_ -= read.length;
  if (limits.bytes_per_second) next_start_ -= time_to_transfer(read.length - (was_fetched ? bytes : 0));
  if (read.is_on_loan && !was_fetched) read.mount->refund();
  if (was_fetched) account.note_warmed(bytes);
  if (was_fetched && !read.is_for_deck) read.mount->last_demand = now;
  if (was_fetched && read.mount->note_io(read.idle, took, now)) woke_disks(read, took);

  if (is_current) record(read, std::move(result), bytes);
  const auto entry = entries_.find(read.window);
  if (entry != entries_.end() && entry->second.id == read.entry_id) plan(entry->second);
  needs_sweep_ = true;
  env_.run_by(now);
}

// Several reads wait out one spin-up, and the first to end speaks for them.
void Scheduler::woke_disks(const Read& read, Duration took) {
  const TimePoint now = env_.now();
  if (std::exchange(read.mount->last_wake, now) > now - took) return;
  env_.state_changed();
  const auto entry = entries_.find(read.window);
  const bool had_a_reader = entry != entries_.end() && read.window->credit == Credit::earned;
  if (!had_a_reader || read.mount->last_miss > now - took || read.mount->slots.has_demand_since(now - 1s)) return;
  account.note_hidden_wake_up(*read.chapter, took);
}

void Scheduler::record(const Read& read, ReadResult result, std::uint64_t bytes) {
  Chapter& chapter = *read.chapter;
  Part& part = chapter.parts[read.part];
  --part.reads;
  ++part.changes;
  if (result.found != Found::cached) touch(read.chapter, read.part);
  if (chapter.batch) chapter.batch->ended = env_.now();
  chapter.longest_open = std::max(chapter.longest_open, result.open_time);
  if (result.found == Found::failed) {
    if (chapter.batch) ++chapter.batch->failed;
    if (part.state == State::warming) part.state = State::failed;
    part.checked = env_.now();
    part.file = nullptr;
    if (!chapter.has_own_file(read.part)) chapter.file = nullptr;
    return;
  }

  if (result.found == Found::cached) part.requested = *part.bytes;
  if (result.found == Found::fetched) note_fetched(read, result, bytes);
  FilePtr& kept = chapter.has_own_file(read.part) ? part.file : chapter.file;
  if (kept || open_files_ < limits.open_files) {
    open_files_ += kept ? 0 : 1;
    kept = result.file;
  }
  if (part.state == State::warming && part.reads == 0 && part.requested >= *part.bytes) {
    complete(read.chapter, read.part, std::move(result.file));
  }
}

void Scheduler::note_fetched(const Read& read, const ReadResult& result, std::uint64_t bytes) {
  Chapter& chapter = *read.chapter;
  Part& part = chapter.parts[read.part];
  const Duration took = result.open_time + result.read_time;
  if (!chapter.batch) chapter.batch = {.began = env_.now() - took, .ended = env_.now(), .idle = read.idle};
  Chapter::Batch& batch = *chapter.batch;
  batch.bytes += static_cast<std::int64_t>(bytes);
  if (!batch.first_read) std::tie(batch.first_read, batch.open_time) = std::pair(took, result.open_time);
  if (part.state != State::warming) return;

  if (read.part < chapter.pages()) {
    const Part* before = read.part > 0 && chapter.is_one_file() ? &chapter.parts[read.part - 1] : nullptr;
    const bool follows_on = read.offset > 0 || (before != nullptr && (before->unread > 0 || before->reads > 0));
    // Bytes that came during the open did not hold it up.
    const double reading = to_seconds(result.read_time) / to_seconds(std::max<Duration>(took, 1us));
    const double meanwhile = static_cast<double>(account.totals().warmed_bytes - read.warmed_before) * reading;
    read.mount->note_read(took, static_cast<std::uint64_t>(meanwhile), !follows_on, env_.now());
  }
  part.was_cached = false;
  if (read.offset == 0 && chapter.has_own_file(read.part)) part.head_time = took;
  if (read.part >= chapter.pages() || part.is_used) return;
  const std::uint64_t more = std::min(bytes, *part.bytes - std::min(*part.bytes, part.unread));
  part.unread += more;
  unread_bytes_ += more;
}

void Scheduler::complete(const ChapterPtr& chapter, std::size_t index, FilePtr file) {
  Part& part = chapter->parts[index];
  const bool was_cached = std::exchange(part.was_cached, true);
  if (!was_cached && chapter->batch && index < chapter->pages()) {
    ++(part.unread > 0 ? chapter->batch->done : chapter->batch->skipped);
  }
  part.state = State::warm;
  part.checked = env_.now();
  part.head_time = {};
  part.sentinel.is_resident = true;
  // SMB's default mode drops a file's cache at its last close, and FUSE may at its next open, so there it stays open
  // until it is read. On NFS an idle descriptor would turn a deleted file into a .nfsXXXX one.
  if (!chapter->mount->needs_open_files() || part.is_used) part.file = nullptr;
  if (part.holding == Holding::no && part.wanted_held >= last_sweep_) hold(chapter, index, std::move(file));
}

void Scheduler::hold(const ChapterPtr& chapter, std::size_t index, FilePtr file) {
  chapter->parts[index].holding = Holding::asked;
  ++held_parts_;
  touch(chapter, index);
  const auto done = [this, chapter, index, version = chapter->version](Result<HoldPtr> held) {
    if (chapter->version != version) return;
    Part& part = chapter->parts[index];
    touch(chapter, index);
    if (part.holding != Holding::asked) return;
    const bool may_pass = !held && (held.error().fault == Fault::timeout || held.error().fault == Fault::overloaded);
    part.holding = held ? Holding::yes : may_pass ? Holding::unanswered : Holding::refused;
    part.hold = held.value_or(nullptr);
    chapter->mount->refusal_to_hold = held ? std::nullopt : std::optional(held.error().message);
    needs_sweep_ = true;
  };
  env_.hold(chapter->path_of(index), std::move(file), chapter->extents_of(index), done);
}

void Scheduler::touch(const ChapterPtr& chapter, std::size_t part) {
  chapter->touch(part);
  if (chapter->sentinels) touched_(chapter);
}

void Scheduler::use(Chapter& chapter, std::size_t page, Audience audience, const Timing& timing, bool is_a_reader) {
  account.note_use(chapter, page, audience, timing, is_a_reader);
  Part& part = chapter.parts[page];
  unread_bytes_ -= std::min(unread_bytes_, std::exchange(part.unread, 0));
  part.state = State::warm;
  part.was_cached = true;
  part.checked = part.wanted = env_.now();
  part.file = nullptr;
  ++part.changes;
  needs_sweep_ = true;
}

// As a failure, so that it is left alone until a reader has moved or the deck has looked at it again.
void Scheduler::discard(Chapter& chapter, std::size_t index) {
  Part& part = chapter.parts[index];
  if (part.state == State::cold && part.holding == Holding::no) return;
  part = {.state = State::failed,
          .reads = part.reads,
          .waiters = part.waiters,
          .changes = part.changes + 1,
          .bytes = part.bytes,
          .checked = env_.now() - 3s,
          .wanted = env_.now()};
  needs_sweep_ = true;
}

void Scheduler::sweep() {
  const TimePoint now = last_sweep_ = env_.now();
  const bool is_short_of_room = unread_bytes_ > limits.budget_bytes / 4 * 3;
  needs_sweep_ = false;
  earners_ = std::ranges::count_if(entries_, [&](const auto& each) {
    return each.first->credit == Credit::earned && each.first->ahead > 0 && is_active(*each.first);
  });
  for (const auto& [window, entry] : entries_) {
    const bool is_deck = window->credit == Credit::deck, active = is_active(*window);
    needs_sweep_ = needs_sweep_ || active;
    if (!active && !is_deck && is_short_of_room) continue;
    walk(*window, false, [&](const Want& want) {
      Part& part = want.chapter->parts[want.part];
      part.wanted = want.chapter->wanted = now;
      if (wants_held(*window, want)) part.wanted_held = now;
      if (active) want.chapter->kept_open = now;
      return true;
    });
  }
  unread_bytes_ = open_files_ = held_parts_ = 0;
  for (const auto& [path, chapter] : chapters_.all()) sweep(*chapter, now, is_short_of_room ? 1s : usual_grace);
  for (auto& [window, entry] : entries_) plan(entry);
}

void Scheduler::sweep(Chapter& chapter, TimePoint now, Duration grace) {
  const bool stays_open = now - chapter.kept_open < 3s;
  if (!stays_open) chapter.file = nullptr;
  if (chapter.file) ++open_files_;
  std::uint64_t wasted = 0;
  for (Part& part : chapter.parts) {
    // A helper that was stuck is soon replaced, and the disks will not be awake for long.
    if (part.wanted_held < now || (part.holding == Holding::unanswered && now - part.checked >= 3s)) {
      part.holding = Holding::no;
      part.hold = nullptr;
    }
    if (!stays_open || open_files_ >= limits.open_files) part.file = nullptr;
    if (part.state != State::cold && part.reads == 0 && now - part.wanted >= grace) {
      wasted += std::exchange(part.unread, 0);
      part.state = State::cold;
      part.is_used = false;
      part.uncounted_hit.reset();
      part.file = nullptr;
      ++part.changes;
    }
    needs_sweep_ = needs_sweep_ || part.file || (part.state != State::cold && part.wanted < now);
    open_files_ += part.file ? 1 : 0;
    held_parts_ += part.holding == Holding::no ? 0 : 1;
    unread_bytes_ += part.hold ? 0 : part.unread;
  }
  if (wasted > 0) account.note_wasted(wasted);
  if (chapter.batch && chapter.reads == 0 && now - chapter.batch->ended >= 500ms) account.end_batch(chapter, now);
  needs_sweep_ = needs_sweep_ || chapter.file || chapter.batch;
}

Scheduler::Extent Scheduler::lead_of(const Window& window) const {
  Extent lead;
  walk(window, false, [&](const Want& want) {
    if (want.distance == 0 || want.part >= want.chapter->pages()) return true;
    const Part& part = want.chapter->parts[want.part];
    if (!part.was_cached || part.state == State::cold) return false;
    lead = {lead.parts + 1, lead.bytes + want.chapter->bytes_of(want.part)};
    return true;
  });
  return lead;
}

Scheduler::Extent Scheduler::extent_of(const Window& window) const {
  Extent all;
  walk(window, false, [&](const Want& want) {
    const bool is_held = want.chapter->parts[want.part].hold != nullptr;
    all = {all.parts + 1, want.bytes, all.held_bytes + (is_held ? want.bytes - all.bytes : 0)};
    return true;
  });
  return all;
}

std::size_t Scheduler::queued() const {
  std::size_t count = 0;
  for (const auto& [window, entry] : entries_) {
    if (!entry.next[head_lane].chapter && !entry.next[chunk_lane].chapter) continue;
    walk(*window, false, [&](const Want& want) {
      const Part& part = want.chapter->parts[want.part];
      count += part.state == State::cold || has_more_to_request(part) ? 1 : 0;
      return true;
    });
  }
  return count;
}

}  // namespace pagewarm::plan
