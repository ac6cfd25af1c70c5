#include "readahead/follow/accesses.h"

#include <algorithm>

#include "readahead/naming/file_names.h"

namespace pagewarm::engine {
namespace {

using Demand = Accesses::Demand;
using storage::Residency;

/// A file that a service opens for one page is closed by then. In one that stays open, silence may be a pause.
constexpr Duration longest_page = 3s;
constexpr std::size_t max_neighbour_demands = 1024;

bool is_page(const Path& file) { return naming::is_page_name(file.name()); }

bool is_held_open(const Demand& demand) {
  const bool is_played = !is_page(demand.file) && !naming::is_archive_name(demand.file.name());
  return !demand.was_opened || (demand.has_read && is_played) || demand.progressed - demand.began >= longest_page;
}

}  // namespace

Demand Accesses::begin(const Path& file, std::optional<Client> client) {
  const TimePoint now = env_.now();
  const ChapterPtr record = chapters_.at(likely_chapter(file));
  Chapter& chapter = *record;
  Demand demand{file, record, chapter.disk, std::move(client), now, now, now - chapter.disk->last_io};
  const Stream* stream = demand.client ? streams_.find(*demand.client, chapter) : nullptr;
  const TimePoint last =
      std::max({chapter.used, chapter.opened, stream != nullptr ? stream->window.chapter->used : TimePoint{}});
  demand.follows_a_pause = now - last >= env_.policy.pause;
  chapter.opened = now;
  ++chapter.demands;
  if (demand.client && (stream == nullptr || !streams_.is_present(*stream)))
    starts_.begin(*demand.client, record, file);

  std::optional<std::size_t> page = chapter.shape ? chapter.page_of(file) : std::nullopt;
  if (page) {
    demand.awaited = {chapter.version, *page};
    ++chapter.parts[*page].waiters;
    chapter.parts[*page].holds.clear();  // If it fails its checksum, it has to be evicted.
    fetcher_.hurry(record, *page);
  } else if (stream != nullptr && chapter.shape && !is_page(file)) {
    // Of a one-file chapter we know only which page its reader needs next.
    page = stream->window.chapter == record ? std::min(stream->window.page + 1, chapter.pages() - 1) : 0;
  }
  const bool is_near = stream != nullptr && page && Streams::is_near(*stream, chapter, *page);
  demand.was_warm = page && (chapter.parts[*page].was_cached || (is_near && stream->window.held > 1));
  demand.is_foreseen = is_near && !stream->is_racing() && (demand.follows_a_pause || stream->used > 0) &&
                       (demand.awaited || !demand.was_warm);
  env_.run_by(now + 100ms);
  return demand;
}

// An archive takes a slot even if its next page is warm: either it is closed in a moment, or this is a jump.
void Accesses::take_slot(Demand& demand) {
  const bool is_surely_warm = demand.was_warm && (demand.awaited || demand.chapter->is_sliced());
  if (!demand.slot && !is_surely_warm)
    demand.slot = demand.disk->slots.begin_demand_read({demand.is_foreseen, env_.now(), !demand.has_read});
}

void Accesses::release_slot(Demand& demand) {
  if (!demand.slot) return;
  demand.disk->slots.end_demand_read(*std::exchange(demand.slot, std::nullopt));
  if (!scheduler_.is_idle()) env_.run_by(env_.now());
}

void Accesses::end(Demand& demand) {
  Chapter& chapter = *demand.chapter;
  release_slot(demand);
  if (demand.awaited && demand.awaited->first == chapter.version) --chapter.parts[demand.awaited->second].waiters;
  --chapter.demands;
  if (demand.has_read && demand.client) chapter.used = std::max(chapter.used, demand.progressed);
}

/// `is_new` for a page or a burst that has just begun.
void Accesses::note_activity(const Demand& demand, bool is_new) {
  Chapter& chapter = *demand.chapter;
  if (env_.now() - std::exchange(chapter.used, env_.now()) >= env_.policy.sweep_gap) chapter.opens = 0;
  chapter.opens += is_new ? 1 : 0;
  chapters_.disks.note_use(*demand.disk);
  const Stream* stream = streams_.find(*demand.client, chapter);
  if (stream == nullptr || stream->used < env_.policy.slow_start)
    sweeps.note_read(demand.disk, chapter.path, demand.client->is_neighbour());
}

void Accesses::note_io(const Demand& demand, const Timing& timing) {
  if (timing.residency != Residency::cold && !demand.disk->is_slow(timing)) return;
  if (demand.disk->note_io(demand.idle, timing.wait.value_or(Duration{}), demand.progressed)) env_.totals_changed();
}

// A lookup costs a seek of its own, which a sweep is not worth until it comes back for more. Without a directory it
// costs one for each page, and an import comes back a dozen times.
bool Accesses::is_worth_a_lookup(const Demand& demand) const {
  const Chapter& chapter = *demand.chapter;
  if (!is_page(demand.file) && !demand.disk->is_worth_warming(demand.client->audience(), env_.now())) return false;
  const std::size_t opens_by_a_scan = naming::is_archive_without_directory(chapter.path.name()) ? 12 : 1;
  return chapter.shape || chapter.opens > opens_by_a_scan || env_.now() >= demand.disk->sweep_ends ||
         (!is_page(demand.file) && demand.progressed - demand.began >= longest_page);
}

void Accesses::with_page(const Demand& demand, std::function<void(std::size_t)> then) {
  if (!is_worth_a_lookup(demand)) return;
  chapters_.with_shape(demand.chapter, [this, chapter = demand.chapter, file = demand.file, then = std::move(then)] {
    const std::optional<std::size_t> page = chapter->page_of(file);
    page ? then(*page) : chapters_.look_up(chapter, 2s);
  });
}

Accesses::RequestId Accesses::begin_request(const Path& path, std::optional<Client> client) {
  if (!is_page(path) && !naming::is_chapter_file_name(path.name())) client.reset();
  const auto request = requests_.insert(requests_.end(), begin(path, std::move(client)));
  take_slot(*request);
  if (request->client) note_activity(*request, true);
  if (request->client && is_page(path)) {
    with_page(*request, [this, chapter = request->chapter, who = *request->client, paused = request->follows_a_pause](
                            std::size_t page) { streams_.access({who, chapter, page, page, paused}); });
  }
  return request;
}

void Accesses::request_waits(RequestId request) {
  request->follows_a_pause = env_.now() - request->progressed >= env_.policy.pause;
  request->idle = env_.now() - request->disk->last_io;
  request->began = env_.now();
  take_slot(*request);
}

void Accesses::request_got(RequestId request, Extent extent, Timing timing) {
  const bool is_first = !std::exchange(request->has_read, true);
  request->progressed = env_.now();
  timing.took = request->progressed - request->began;
  release_slot(*request);
  note_io(*request, timing);
  if (!request->client || extent.length == 0) return;
  const ChapterPtr& chapter = request->chapter;
  starts_.note_read(*chapter, *timing.took, is_first);
  const auto use = [this, chapter, timing, who = *request->client](std::size_t page) {
    chapter->parts[page].is_touched = true;
    fetcher_.use(*chapter, page, Audience::own_readers, timing, streams_.counts(who, *chapter));
  };
  if (is_page(request->file)) return is_first ? with_page(*request, use) : void();

  note_activity(*request, false);
  if (!is_worth_a_lookup(*request)) return;
  chapters_.with_shape(chapter, [=, this, who = *request->client, paused = request->follows_a_pause] {
    const std::size_t last = page_at(*chapter->shape, extent.end() - 1);
    const std::size_t first = chapter->is_sliced() ? page_at(*chapter->shape, extent.offset) : last;
    for (std::size_t page = first; page <= last; ++page) use(page);
    streams_.access({who, chapter, first, last, paused});
  });
}

// Damage in the cache has to be evicted, and may lie in a memory page that is held for the next page of an archive.
void Accesses::request_found_damage(RequestId request) {
  for (Part& part : request->chapter->parts) part.holds.clear();
}

void Accesses::end_request(RequestId request) {
  request->progressed = env_.now();
  end(*request);
  requests_.erase(request);
}

void Accesses::announce(const Client& client, const Path& path) {
  const ChapterPtr chapter = chapters_.at(likely_chapter(path));
  starts_.begin(client, chapter, path);
  chapters_.with_shape(chapter, [this, client, chapter, path] {
    const std::optional<std::size_t> page = path == chapter->path ? 0 : chapter->page_of(path);
    if (!page) return chapters_.look_up(chapter, 2s);
    streams_.access({client, chapter, *page, *page, true, Position::Certainty::told});
  });
  env_.run_by(env_.now() + 100ms);
}

void Accesses::opened(const Path& file) {
  // Several opens of one file at once are one wait, since their reads cannot be told apart.
  auto known = neighbours_.find(file);
  if (known != neighbours_.end() && env_.now() - known->second.progressed >= longest_page) end_neighbour(known, false);
  if (!neighbours_.contains(file) && neighbours_.size() < max_neighbour_demands) {
    Demand& demand = neighbours_.emplace(file, begin(file, Client{})).first->second;
    demand.was_opened = true;
    take_slot(demand);
  }
  if (!is_page(file)) locator.opened(chapters_.at(file));
}

void Accesses::was_read(const Path& file) {
  const TimePoint now = env_.now();
  auto known = neighbours_.find(file);
  if (known == neighbours_.end()) {
    if (neighbours_.size() >= max_neighbour_demands) end_neighbour(neighbours_.begin(), false);
    known = neighbours_.emplace(file, begin(file, Client{})).first;
    take_slot(known->second);
  }
  Demand& demand = known->second;
  const ChapterPtr& chapter = demand.chapter;
  const bool was_held_open = is_held_open(demand), is_first = !std::exchange(demand.has_read, true);
  const Duration silence = now - (is_first && !demand.was_opened ? chapter->used : demand.progressed);
  demand.progressed = now;
  if (demand.slot) demand.disk->slots.note_progress(*demand.slot, !is_page(file), now);
  if (!was_held_open && (is_first || !is_page(file)))
    demand.longest_wait = std::max(demand.longest_wait, std::optional(silence));
  if (!was_held_open && is_first) note_io(demand, {.wait = demand.first_wait = silence});
  starts_.note_read(*chapter, silence, !was_held_open);
  if (is_first) {
    demand.is_seen = demand.was_opened || seen.last != file;
    seen = {seen.count + (demand.is_seen ? 1 : 0), file, now};
  }

  if (!is_page(file)) {
    const bool follows_a_pause =
        was_held_open ? silence >= env_.policy.pause + time_for_a_read(demand) : is_first && demand.follows_a_pause;
    note_activity(demand, follows_a_pause || chapter->opens == 0);
    locator.was_read(chapter, follows_a_pause, is_worth_a_lookup(demand));
  } else if (is_first) {
    note_activity(demand, true);
    demand.was_warm =
        demand.was_warm && demand.awaited && demand.awaited->first == chapter->version &&
        (chapter->parts[demand.awaited->second].unread > 0 || !chapter->parts[demand.awaited->second].was_cached);
    with_page(demand, [this, chapter, wait = demand.first_wait, paused = demand.follows_a_pause](std::size_t page) {
      fetcher_.use(*chapter, page, Audience::neighbours, {.wait = wait}, streams_.counts(Client{}, *chapter));
      streams_.access({Client{}, chapter, page, page, paused});
    });
  }
}

// In a cold part, the time that a read takes looks like a pause too.
Duration Accesses::time_for_a_read(const Demand& demand) {
  return demand.was_warm ? 0s : 2 * demand.disk->slots.limit(chunk_lane).typical();
}

void Accesses::closed(const Path& file) {
  if (const auto known = neighbours_.find(file); known != neighbours_.end()) end_neighbour(known, true);
  if (const ChapterPtr chapter = chapters_.find(file)) locator.closed(chapter);
}

Accesses::Neighbours::iterator Accesses::end_neighbour(Neighbours::iterator at, bool was_closed) {
  Demand& demand = at->second;
  end(demand);
  if (!demand.has_read) return neighbours_.erase(at);

  // Only a close shows that the silences in between were waits.
  Timing timing{.wait = was_closed ? demand.longest_wait : demand.first_wait};
  if (was_closed && !is_held_open(demand)) timing.took = demand.progressed - demand.began;
  if (timing.wait != demand.first_wait) note_io(demand, timing);
  const Stream* stream = streams_.find(Client{}, *demand.chapter);
  const bool was_held = stream != nullptr && stream->window.held > 0;
  if (!timing.wait && !demand.was_warm && !was_held) demand.disk->last_io = env_.now();
  if (!is_page(demand.file))
    locator.burst_ended(demand.chapter, was_closed || demand.was_warm ? timing.wait : std::nullopt);

  // The neighbour's own read is what wakes the disks, so this line is where standby shows.
  trace::Seen line{.path = demand.file.text(), .warmed = demand.was_warm && !demand.disk->is_slow(timing)};
  if (timing.took) line.ms = to_ms(*timing.took);
  if (!line.warmed && timing.wait)
    std::tie(line.first_ms, line.idle_s) = std::pair(to_ms(*timing.wait), to_seconds(demand.idle));
  if (demand.is_seen) env_.tracer.write_at(env_.tracer.ago(env_.now() - demand.progressed), line);
  return neighbours_.erase(at);
}

bool Accesses::listed(const Path& folder) {
  const DiskPtr disk = chapters_.disks.of(folder);
  sweeps.note_listing(disk, folder);
  env_.run_by(env_.now() + 1s);
  return env_.now() < disk->sweep_ends;
}

bool Accesses::end_silent_bursts() {
  for (auto at = neighbours_.begin(); at != neighbours_.end();) {
    const Demand& demand = at->second;
    const Duration patience = !demand.has_read || !is_held_open(demand) ? 1min
                              : is_page(demand.file)                    ? longest_page
                                                                        : 100ms + time_for_a_read(demand);
    // One that moves on without an event is getting its bytes, so the silence since its open is no wait.
    const Stream* stream =
        demand.has_read || !demand.chapter->is_media() ? nullptr : streams_.find(Client{}, *demand.chapter);
    const bool is_sent_whole = stream != nullptr && stream->stepped - std::max(demand.began, stream->jumped) >= 1s;
    at = is_sent_whole || env_.now() - demand.progressed >= patience ? end_neighbour(at, false) : std::next(at);
  }
  return !neighbours_.empty();
}

bool Accesses::tick() {
  streams_.forget_old();
  const std::array has_more{locator.tick(), sweeps.tick(), starts_.tick(), !requests_.empty()};
  return std::ranges::any_of(has_more, std::identity());
}

}  // namespace pagewarm::engine
