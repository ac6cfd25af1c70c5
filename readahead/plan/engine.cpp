#include "readahead/plan/engine.h"

#include <algorithm>

#include "readahead/naming/file_names.h"

namespace pagewarm::plan {
namespace {

using storage::Residency;

/// A program that goes on by itself is back sooner than this.
constexpr Duration shortest_pause = 30ms;
/// A file that a service opens for one page is closed by then. In one that stays open, silence is a pause and not a
/// wait.
constexpr Duration longest_page = 3s;
constexpr Duration burst_ends_after = 100ms, longest_wait = 1min;
constexpr Duration tick_period = 100ms, sweep_period = 1s, idle_period = 1min;
constexpr std::size_t max_neighbour_demands = 1024, max_streams = 64;

bool is_page(const storage::Path& file) { return naming::is_page_name(file.name()); }

}  // namespace

Engine::Engine(Env& env, trace::Tracer& tracer, std::optional<std::size_t> fixed_limit)
    : env_(env),
      tracer_(tracer),
      chapters_(env, fixed_limit, [this](const ChapterPtr& chapter) { chapter_changed(chapter); }),
      scheduler_(env, chapters_, tracer, [this](const ChapterPtr& chapter) { locator_.inspect_within(chapter, 40ms); }),
      deck_(env, chapters_, scheduler_, tracer),
      readers_(env, chapters_, scheduler_, deck_, tracer),
      locator_(env, readers_, scheduler_) {}

Engine::Demand Engine::begin(const storage::Path& file, std::optional<Client> client) {
  const TimePoint now = env_.now();
  Demand demand{file, chapters_.at(likely_chapter(file)), std::move(client), now, now};
  Chapter& chapter = *demand.chapter;
  const Reader* reader = demand.client ? readers_.find(*demand.client, chapter) : nullptr;
  const TimePoint last = std::max(
      {chapter.used, chapter.opened, demand.client ? readers_.last_use(*demand.client, chapter) : TimePoint{}});
  demand.follows_a_pause = now - last >= shortest_pause;
  demand.mount = chapter.mount;
  demand.idle = chapter.mount->idle_for(now);
  chapter.opened = now;
  ++chapter.demands;

  const std::optional<std::size_t> page = chapter.shape ? chapter.page_of(file) : std::nullopt;
  if (page) {
    demand.awaited = {chapter.version, *page};
    ++chapter.parts[*page].waiters;
    scheduler_.hurry(demand.chapter, *page);
  }
  // Of a one-file chapter we know only which page its reader needs next.
  std::optional<std::size_t> likely = page;
  if (!page && reader != nullptr && chapter.shape && !is_page(file)) {
    likely = reader->window.chapter == demand.chapter ? std::min(reader->window.page + 1, chapter.pages() - 1) : 0;
  }
  demand.was_warm = likely && chapter.parts[*likely].was_cached && chapter.parts[*likely].state != Part::State::cold;
  if (reader != nullptr && likely && !reader->is_racing() && (demand.follows_a_pause || reader->score > 0)) {
    demand.is_foreseen = page ? Readers::is_near(*reader, chapter, *page) : !demand.was_warm;
  }
  keep_time();
  return demand;
}

// An archive takes a slot even if its next page is warm: either it is closed in a moment, or this is a jump.
void Engine::take_slot(Demand& demand) {
  const bool is_surely_warm = demand.was_warm && (demand.awaited || demand.chapter->is_sliced());
  if (!demand.slot && !is_surely_warm)
    demand.slot = demand.mount->slots.begin_demand_read({demand.is_foreseen, env_.now(), !demand.has_read});
}

void Engine::release_slot(Demand& demand) {
  if (!demand.slot) return;
  demand.mount->slots.end_demand_read(*std::exchange(demand.slot, std::nullopt));
  if (!scheduler_.is_idle()) env_.run_by(env_.now());
}

void Engine::end(Demand& demand) {
  Chapter& chapter = *demand.chapter;
  release_slot(demand);
  if (demand.awaited && demand.awaited->first == chapter.version) --chapter.parts[demand.awaited->second].waiters;
  --chapter.demands;
  if (demand.has_read && demand.client) chapter.used = std::max(chapter.used, demand.progressed);
}

void Engine::note_io(const Demand& demand, const Timing& timing) {
  Mount& mount = *demand.mount;
  if (timing.residency != Residency::cold && !mount.is_slow(timing)) return;
  mount.last_demand = env_.now();
  const bool woke_disks = mount.note_io(demand.idle, timing.wait.value_or(Duration{}), env_.now());
  if (woke_disks) {
    mount.last_wake = env_.now();
    env_.state_changed();
  }
}

// A lookup costs a seek of its own, which a scan is not worth until it comes back for more. Without a directory it
// costs one for each page, and an import comes back a dozen times.
bool Engine::is_worth_a_lookup(const Demand& demand) const {
  const Chapter& chapter = *demand.chapter;
  if (!is_page(demand.file) && !chapter.mount->is_worth_warming(demand.client->audience(), env_.now())) return false;
  const std::size_t opens_by_a_scan = naming::is_archive_without_directory(chapter.path.name()) ? 12 : 1;
  return chapter.shape || chapter.visit.opens > opens_by_a_scan || !readers_.is_sweeping(*chapter.mount) ||
         (!is_page(demand.file) && demand.progressed - demand.began >= longest_page);
}

void Engine::with_page(const Demand& demand, std::function<void(std::size_t)> then) {
  if (!is_worth_a_lookup(demand)) return;
  chapters_.with_shape(demand.chapter, [this, chapter = demand.chapter, file = demand.file, then = std::move(then)] {
    const std::optional<std::size_t> page = chapter->page_of(file);
    page ? then(*page) : chapters_.look_up(chapter, 2s);
  });
}

Engine::RequestId Engine::begin_request(const storage::Path& path, std::optional<Client> client) {
  if (!is_page(path) && !naming::is_chapter_file_name(path.name())) client.reset();
  const auto request = requests_.insert(requests_.end(), begin(path, std::move(client)));
  take_slot(*request);
  if (!request->client) return request;
  const ChapterPtr& chapter = request->chapter;
  readers_.note_activity(chapter, *request->client, true);
  if (is_page(path)) {
    with_page(*request, [this, chapter, who = *request->client, paused = request->follows_a_pause](std::size_t page) {
      readers_.access({who, chapter, page, page, paused});
    });
  }
  return request;
}

void Engine::request_waits(RequestId request) {
  request->follows_a_pause = env_.now() - request->progressed >= shortest_pause;
  request->idle = request->mount->idle_for(env_.now());
  take_slot(*request);
}

void Engine::request_got(RequestId request, storage::Extent extent, const Timing& timing) {
  const bool is_first = !std::exchange(request->has_read, true);
  request->progressed = env_.now();
  release_slot(*request);
  note_io(*request, timing);
  if (!request->client || extent.length == 0) return;
  const ChapterPtr& chapter = request->chapter;
  if (is_page(request->file)) {
    if (!is_first) return;
    return with_page(*request, [this, chapter, timing, who = *request->client](std::size_t page) {
      ++chapter->visit.pages;
      chapter->touch(page);
      scheduler_.use(*chapter, page, Audience::own_readers, timing, readers_.seems_a_reader(who, *chapter));
    });
  }
  readers_.note_activity(chapter, *request->client, false);
  if (!is_worth_a_lookup(*request)) return;
  chapters_.with_shape(
      chapter, [this, chapter, extent, timing, who = *request->client, paused = request->follows_a_pause] {
        const std::size_t last = chapter->page_at(extent.end() - 1),
                          first = std::min(chapter->page_at(extent.offset), last);
        for (std::size_t page = chapter->is_sliced() ? first : last; page <= last; ++page) {
          chapter->visit.pages += chapter->parts[page].is_used ? 0 : 1;
          chapter->touch(page);
          scheduler_.use(*chapter, page, Audience::own_readers, timing, readers_.seems_a_reader(who, *chapter));
        }
        readers_.access({who, chapter, chapter->is_sliced() ? first : last, last, paused});
      });
}

void Engine::end_request(RequestId request) {
  request->progressed = env_.now();
  end(*request);
  requests_.erase(request);
}

void Engine::announce(const Client& client, const storage::Path& path) {
  const ChapterPtr chapter = chapters_.at(likely_chapter(path));
  chapters_.with_shape(chapter, [this, client, chapter, path] {
    const std::optional<std::size_t> page = path == chapter->path ? 0 : chapter->page_of(path);
    if (!page) return chapters_.look_up(chapter, 2s);
    const Reader* reader = readers_.find(client, *chapter);
    const bool follows_a_pause = reader == nullptr || env_.now() - reader->window.moved >= shortest_pause;
    readers_.access({client, chapter, *page, *page, follows_a_pause, true, true});
  });
  keep_time();
}

void Engine::opened(const storage::Path& file) {
  if (naming::medium_of(file.name()) != naming::Medium::print && streams_.size() < max_streams) {
    Stream& stream = streams_[file];
    stream = {.chapter = chapters_.at(file), .opens = stream.opens + 1, .opened = env_.now(), .looked_at = env_.now()};
  }
  // Several opens of one file at once are one wait, since their reads cannot be told apart.
  if (const auto known = neighbours_.find(file); known != neighbours_.end()) {
    if (env_.now() - known->second.progressed < longest_page) return;
    end_neighbour(known, false);
  }
  if (neighbours_.size() >= max_neighbour_demands) return;
  Demand& demand = neighbours_.emplace(file, begin(file, Client{})).first->second;
  demand.was_opened = true;
  take_slot(demand);
}

void Engine::was_read(const storage::Path& file) {
  const TimePoint now = env_.now();
  auto known = neighbours_.find(file);
  if (known == neighbours_.end()) {
    if (neighbours_.size() >= max_neighbour_demands) end_neighbour(neighbours_.begin(), false);
    known = neighbours_.emplace(file, begin(file, Client{})).first;
    take_slot(known->second);
  }
  Demand& demand = known->second;
  const bool is_first = !std::exchange(demand.has_read, true);
  const bool was_held_open = is_held_open(demand);
  const Duration silence = now - std::exchange(demand.progressed, now);
  if (demand.slot) demand.mount->slots.note_progress(*demand.slot, !is_page(file), now);
  if (demand.was_opened && is_first) demand.first_read = silence;
  if (demand.was_opened && (is_first || (!is_page(file) && !was_held_open))) {
    demand.timing.wait = std::max(demand.timing.wait.value_or(silence), silence);
  }
  if (is_first) began_reading(demand);
  if (is_page(file)) return;

  const Duration pause = is_first && !demand.was_opened ? now - demand.chapter->used : silence;
  const bool is_held = was_held_open || !demand.was_opened;
  read_on(demand, is_held ? is_a_pause(demand, pause) : is_first && demand.follows_a_pause);
}

bool Engine::is_held_open(const Demand& demand) {
  const bool is_played = !is_page(demand.file) && !naming::is_archive_name(demand.file.name());
  return !demand.was_opened || (demand.has_read && demand.progressed > demand.began && is_played) ||
         demand.progressed - demand.began >= longest_page;
}

/// The silence after which it is over, if no close says so.
Duration Engine::patience_with(const Demand& demand) {
  if (!demand.has_read || !is_held_open(demand)) return longest_wait;
  return is_page(demand.file) ? longest_page : burst_ends_after + time_for_a_read(demand);
}

// In a cold part, the time that a read takes looks like a pause too.
Duration Engine::time_for_a_read(const Demand& demand) {
  return demand.was_warm ? 0s : 2 * demand.mount->slots.limit(chunk_lane).typical();
}

bool Engine::is_a_pause(const Demand& demand, Duration silence) const {
  if (silence < shortest_pause + time_for_a_read(demand)) return false;
  const Chapter& chapter = *demand.chapter;
  if (silence >= 1s || !chapter.shape || !chapter.is_sliced()) return true;
  // A copy of a film would pass for its player whenever it had to queue behind someone else.
  const Mount& mount = *demand.mount;
  const bool may_have_queued =
      mount.slots.demands() > (demand.slot ? 1U : 0U) || env_.now() - mount.last_demand <= silence;
  const std::size_t next = chapter.neighbour != nullptr ? chapter.neighbour->window.page + 1 : 0;
  return !may_have_queued || chapter.parts[std::min(next, chapter.pages() - 1)].state == Part::State::warm;
}

void Engine::began_reading(Demand& demand) {
  const ChapterPtr& chapter = demand.chapter;
  if (demand.was_opened || seen_.last != demand.file) {
    ++seen_.count;
    demand.is_seen = true;
  }
  seen_.last = demand.file;
  seen_.at = env_.now();
  if (!is_page(demand.file)) return;
  readers_.note_activity(chapter, *demand.client, true);
  demand.was_warm = demand.was_warm && demand.awaited && chapter->parts[demand.awaited->second].unread > 0;
  with_page(demand, [this, chapter, timing = demand.timing, paused = demand.follows_a_pause](std::size_t page) {
    chapter->visit.pages += chapter->parts[page].is_used ? 0 : 1;
    scheduler_.use(*chapter, page, Audience::neighbours, timing, readers_.seems_a_reader(Client{}, *chapter));
    readers_.access({Client{}, chapter, page, page, paused});
  });
}

/// For each read event in a one-file chapter.
void Engine::read_on(Demand& demand, bool follows_a_pause) {
  const ChapterPtr& chapter = demand.chapter;
  Chapter::Burst& burst = chapter->burst;
  const bool is_back = env_.now() - chapter->used >= Scheduler::linger;
  if (follows_a_pause || is_back) burst = {.is_explained = false, .follows_a_pause = true};
  if (burst.reads == 0 && chapter->visit.opens == 0) burst.is_explained = false;
  readers_.note_activity(chapter, *demand.client, burst.reads == 0);
  ++burst.reads;
  burst.is_over = burst.is_silent = false;
  if (std::exchange(burst.has_news, true) && chapter->is_watched) return;
  if (is_worth_a_lookup(demand)) locate(chapter, is_back);
}

void Engine::locate(const ChapterPtr& chapter, bool is_back) {
  if (!chapter->awaiting_shape.empty()) return;
  chapters_.with_shape(chapter, [this, chapter, is_back] {
    // Someone who is back is most likely where they stopped, and the disks have to be woken before that is certain.
    if (const auto page = is_back ? readers_.last_page(Client{}, *chapter) : std::nullopt) {
      // A sitting begins with the last one's page. Within one, this is a slow reader's next.
      chapter->burst.is_explained = !chapter->is_sliced() && chapter->neighbour == nullptr;
      readers_.access({Client{}, chapter, *page, *page, true, false});
    }
    locator_.inspect_within(chapter, chapter->is_watched ? burst_ends_after : 0s);
  });
}

/// False once it has stopped, or has turned out to be none.
bool Engine::look_at(Stream& stream) {
  const TimePoint now = env_.now();
  Chapter& chapter = *stream.chapter;
  const TimePoint moved =
      std::max(stream.opened, chapter.neighbour != nullptr ? chapter.neighbour->stepped : TimePoint{});
  if (now - moved >= Scheduler::linger) return false;
  if (now - std::max(stream.looked_at, chapter.used) < 1s ||
      !chapter.mount->is_worth_warming(Audience::neighbours, now))
    return true;
  if (readers_.is_sweeping(*chapter.mount) && now - stream.opened < longest_page) return true;
  if (stream.looks == 0) chapters_.look_up(stream.chapter, 2s);
  if (chapter.is_being_looked_up) return true;
  if (!chapter.shape || (stream.looks >= 3 && chapter.neighbour == nullptr)) return false;
  // A download fills the cache too.
  const std::chrono::nanoseconds modified(chapter.shape->attributes.modified_ns);
  if (std::chrono::abs(tracer_.now().time_since_epoch() - std::chrono::floor<std::chrono::seconds>(modified)) < 10s)
    return false;
  stream.looked_at = now;
  // It is getting its bytes, so the silence since its open is no wait.
  const auto demand = neighbours_.find(chapter.path);
  if (demand != neighbours_.end() && !demand->second.has_read && moved - stream.opened >= 2s)
    end_neighbour(demand, false);

  // A seek is a new open. Any later jump would be a side effect of our own reads.
  const bool is_new = ++stream.looks <= 5;
  const bool is_back = now - std::exchange(chapter.used, std::max(chapter.used, moved)) >= Scheduler::linger;
  chapter.burst = {
      .has_news = true, .is_over = false, .is_explained = !is_new, .follows_a_pause = true, .is_silent = true};
  is_new ? locate(stream.chapter, is_back) : locator_.inspect_within(stream.chapter, 0s);
  return true;
}

void Engine::closed(const storage::Path& file) {
  const auto known = neighbours_.find(file);
  if (known == neighbours_.end()) return;
  // A close that follows neither a read nor an open may be our own.
  const bool is_theirs = known->second.has_read || env_.now() - known->second.began < 1s;
  const auto stream = streams_.find(file);
  if (stream != streams_.end() && is_theirs && --stream->second.opens == 0) streams_.erase(stream);
  end_neighbour(known, true);
}

Engine::Neighbours::iterator Engine::end_neighbour(Neighbours::iterator at, bool was_closed) {
  Demand& demand = at->second;
  const ChapterPtr& chapter = demand.chapter;
  end(demand);
  if (!demand.has_read) return neighbours_.erase(at);
  // One call sends up to 2 GB. A file that is read sooner after its open is read in a way that raises events.
  const auto stream = was_closed ? streams_.end() : streams_.find(demand.file);
  if (stream != streams_.end() && env_.now() - stream->second.opened < Scheduler::linger) streams_.erase(stream);

  // Only a close shows that the silences in between were waits.
  Timing timing = demand.timing;
  if (!was_closed) timing.wait = demand.first_read;
  if (was_closed && !is_held_open(demand)) timing.took = demand.progressed - demand.began;
  note_io(demand, timing);
  if (!timing.wait && !demand.was_warm) demand.mount->last_io = env_.now();
  if (demand.is_seen) write_seen_line(demand, timing);

  if (!is_page(demand.file)) {
    Chapter::Burst& burst = chapter->burst;
    burst.is_over = burst.has_news = true;
    if (was_closed && timing.wait && timing.wait > burst.timing.wait) burst.timing.wait = timing.wait;
    if (chapter->is_watched) locator_.inspect_within(chapter, 5ms);
  }
  return neighbours_.erase(at);
}

// The neighbour's own read is what wakes the disks, so this line is where standby shows.
void Engine::write_seen_line(const Demand& demand, const Timing& timing) {
  const auto ms = [](std::optional<Duration> time) { return time ? std::optional(to_ms(*time)) : std::nullopt; };
  trace::Seen line{.path = demand.file.text(), .warmed = demand.was_warm && !demand.mount->is_slow(timing)};
  line.ms = ms(timing.took);
  if (!line.warmed && timing.wait)
    std::tie(line.first_ms, line.idle_s) = std::pair(ms(timing.wait), to_seconds(demand.idle));
  tracer_.write_at(tracer_.ago(env_.now() - demand.progressed), line);
}

bool Engine::listed(const storage::Path& folder) {
  Mount& mount = chapters_.mount_of(folder);
  readers_.note_listing(mount);
  keep_time();
  return readers_.is_sweeping(mount);
}

void Engine::changed(const storage::Path& path) {
  const ChapterPtr chapter = chapters_.find(likely_chapter(path));
  if (chapter) Chapters::distrust(*chapter);
  if (const auto page = chapter && chapter->shape ? chapter->page_of(path) : std::nullopt) {
    scheduler_.discard(*chapter, *page);
  } else if (chapter && chapter->shape && chapter->path == path) {
    for (std::size_t part = 0; part < chapter->parts.size(); ++part) scheduler_.discard(*chapter, part);
    chapter->file = nullptr;
  }
  // A download is many changes, and is looked at when they have stopped.
  if (!deck_.all().empty() && changed_folders_.size() < Deck::max_places) changed_folders_.insert(path.parent());
  last_change_ = env_.now();
  keep_time();
}

void Engine::mounts_changed() {
  for (const auto& [path, chapter] : chapters_.all()) {
    const Mount& mount = chapters_.mount_of(path);
    if (&mount == chapter->mount && mount.mounting() == chapter->mounting) continue;
    readers_.forget_those_in(*chapter);
    chapters_.clear(*chapter);
  }
  keep_time();
}

void Engine::chapter_changed(const ChapterPtr& chapter) {
  if (!chapter->shape && chapter->failure && chapter->failure->fault == Fault::missing)
    readers_.forget_those_in(*chapter);
  deck_.chapter_changed(chapter);
  scheduler_.update_all_near(*chapter);
  keep_time();
}

void Engine::set_limits(const Scheduler::Limits& limits) {
  const bool has_less_deck = limits.deck_bytes < scheduler_.limits.deck_bytes;
  scheduler_.limits = limits;
  if (has_less_deck) keep_time();
}

void Engine::keep_time() {
  const TimePoint soon = env_.now() + tick_period;
  if (next_tick_ > soon) env_.run_by(next_tick_ = soon);
}

void Engine::run() {
  const TimePoint now = env_.now();
  if (now >= next_tick_) tick(now);
  if (!scheduler_.is_at_rest()) next_tick_ = std::min(next_tick_, std::max(next_sweep_, now + tick_period));
  locator_.run();
  scheduler_.dispatch();
  if (next_tick_ != TimePoint::max()) env_.run_by(next_tick_);
}

void Engine::tick(TimePoint now) {
  for (auto at = neighbours_.begin(); at != neighbours_.end();) {
    at = now - at->second.progressed >= patience_with(at->second) ? end_neighbour(at, false) : std::next(at);
  }
  for (auto at = streams_.begin(); at != streams_.end();) at = look_at(at->second) ? std::next(at) : streams_.erase(at);
  if (now - last_change_ >= sweep_period) {
    for (const storage::Path& folder : std::exchange(changed_folders_, {})) deck_.folder_was_read(folder, true);
  }
  readers_.tick();
  const bool is_busy = !neighbours_.empty() || !streams_.empty() || !requests_.empty() || !changed_folders_.empty() ||
                       !readers_.is_at_rest();
  const bool sweeps = now >= next_sweep_;
  if (sweeps) {
    next_sweep_ = now + sweep_period;
    locator_.tick();
    deck_.tick();
    scheduler_.sweep();
    chapters_.forget_unused();
  }
  if (is_busy) {
    next_tick_ = now + tick_period;
  } else if (!sweeps || !scheduler_.is_at_rest() || !locator_.is_at_rest()) {
    next_tick_ = next_sweep_;
  } else {
    next_tick_ = chapters_.all().empty() ? TimePoint::max() : now + idle_period;
  }
}

}  // namespace pagewarm::plan
