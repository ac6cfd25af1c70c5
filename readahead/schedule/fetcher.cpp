#include "readahead/schedule/fetcher.h"

#include <algorithm>

namespace pagewarm::engine {
namespace {

using Found = ReadResult::Found;
using State = Part::State;

Duration time_for(std::uint64_t bytes, const Limits& limits) {
  return limits.bytes_per_second ? from_seconds(static_cast<double>(bytes) / *limits.bytes_per_second) : Duration{};
}

bool came_from_storage(const Result<ReadResult>& result) { return result && result->found >= Found::brief; }

}  // namespace

Lane Fetcher::lane_of(const Chapter& chapter, std::size_t part) {
  return chapter.has_own_file(part) && chapter.parts[part].state != State::warming ? head_lane : chunk_lane;
}

bool Fetcher::has_room(const Chapter& chapter, std::size_t index) const {
  const Part& part = chapter.parts[index];
  if (part.unread > 0 && part.was_cached) return true;
  const std::uint64_t bytes = chapter.bytes_of(index) - (part.state == State::warming ? part.requested : 0);
  return unread_bytes_ + bytes_in_flight_ + std::min(bytes, chunk_bytes) <= env_.limits.budget_bytes;
}

void Fetcher::start(const DiskPtr& disk, ReadJob job, const Finish& finish, const std::function<void()>& then) {
  const TimePoint now = env_.now();
  std::uint64_t asked = 0;
  for (const Extent& extent : job.extents) asked += extent.length;
  bytes_in_flight_ += asked;
  next_start_ = std::max(next_start_, now) + time_for(asked, env_.limits);
  const ReadSlots::FlightId flight = disk->slots.start(job.is_head ? head_lane : chunk_lane, now);
  env_.read(std::move(job), [=, this, idle = now - disk->last_io](Result<ReadResult> result) {
    const bool was_fetched = result && result->found == Found::fetched;
    const Duration took = result ? result->open_time + result->read_time : Duration{};
    if (was_fetched && flight->lane == head_lane) disk->note_first_read(result->read_time);
    if (was_fetched && disk->note_io(idle, took, env_.now())) env_.totals_changed();
    if (was_fetched) chapters_.disks.note_use(*disk);
    std::uint64_t bytes = asked;
    // One that sat through a wake-up says nothing of how long reads take.
    const bool is_telling = finish(result, bytes) && was_fetched && disk->awoke <= now;
    disk->slots.finish(flight, is_telling ? std::optional(took) : std::nullopt, env_.now());
    bytes_in_flight_ -= asked;
    if (!came_from_storage(result)) bytes = 0;
    next_start_ -= time_for(asked - bytes, env_.limits);
    account_.totals.warmed_bytes += bytes;
    if (then) then();
    env_.run_by(env_.now());
  });
}

void Fetcher::read(const DiskPtr& disk, ReadJob job, const Env::Done<ReadResult>& done) {
  const auto kept = std::make_shared<Result<ReadResult>>();
  const auto keep = [kept](Result<ReadResult>& result, std::uint64_t&) { return *kept = std::move(result), false; };
  start(disk, std::move(job), keep, [=, this, awoke = disk->awoke] {
    if (disk->awoke != awoke && disk->slots.demands() == 0) ++account_.totals.wake_ups_caused;
    done(std::move(*kept));
  });
}

void Fetcher::fetch(const ChapterPtr& chapter, std::size_t index, bool is_on_loan, bool is_rushed,
                    const std::function<void()>& then) {
  constexpr std::uint64_t rush_bytes = 4 << 20;
  const TimePoint now = env_.now();
  Part& part = chapter->parts[index];
  const DiskPtr disk = chapter->disk;
  const bool is_head = lane_of(*chapter, index) == head_lane;
  const bool is_new = part.state == State::cold || part.state == State::failed, is_page = index < chapter->pages();
  const bool borrows = is_new && is_page && is_on_loan;
  disk->loans += borrows ? 1 : 0;
  if (std::exchange(part.state, State::warming) != State::warming)
    std::tie(part.requested, part.wanted) = std::pair(0, now);

  // A file that is opened afresh may have any length by now.
  const std::uint64_t left = (is_head || !part.bytes ? max_part_bytes : *part.bytes) - part.requested;
  const Extent extent{part.requested, std::min(left, is_head ? head_bytes : is_rushed ? rush_bytes : chunk_bytes)};
  const std::uint64_t offset = chapter->extent_of(index).offset + extent.offset;
  ReadJob job{.path = chapter->path_of(index),
              .extents = {{offset, extent.length}},
              .rest = {offset, left},
              .is_head = is_head};
  // Going by its name again renews the lookup. The storage shares a file that is still open.
  if (!is_head) job.file = chapter->has_own_file(index) ? part.file : chapter->file;

  part.requested += extent.length;
  ++part.reads;
  ++part.changes;
  ++chapter->reads;
  const Read read{chapter, chapter->version, index, extent, now - disk->last_io};
  if (is_new && !chapter->batch) chapter->batch = {now, now, {.idle_s = to_seconds(read.idle), .failed = 0}};
  if (is_new && is_page) ++chapter->batch->line.files;
  const auto finish = [=, this](Result<ReadResult>& result, std::uint64_t& bytes) {
    --chapter->reads;
    if (borrows && !came_from_storage(result)) disk->repay();
    return chapter->version == read.version && (record(read, result, bytes) || is_head);
  };
  start(disk, std::move(job), finish, then);
}

bool Fetcher::record(const Read& read, Result<ReadResult>& result, std::uint64_t& bytes) {
  Chapter& chapter = *read.chapter;
  Part& part = chapter.parts[read.part];
  FilePtr& kept = chapter.has_own_file(read.part) ? part.file : chapter.file;
  --part.reads;
  ++part.changes;
  if (chapter.batch) chapter.batch->ended = env_.now();
  if (!result || result->found != Found::cached) chapters_.touch(chapter, read.part);
  if (!result) {
    if (chapter.batch) ++*chapter.batch->line.failed;
    if (part.state == State::warming) part.state = State::failed;
    part.checked = env_.now();
    kept = nullptr;
    return false;
  }

  if (read.part < chapter.pages() && !chapter.is_one_file()) {
    part.bytes = chapter.typical_bytes = std::min(result->file->attributes().size, max_part_bytes);
    bytes = std::min(bytes, *part.bytes - std::min(*part.bytes, read.extent.offset));
  }
  chapter.longest_open = std::max(chapter.longest_open, result->open_time);
  if (result->found == Found::cached) part.requested = *part.bytes;
  // A cached read may sleep too, on a lock or for a file's attributes.
  if (result->found == Found::brief && part.was_cached) result->found = Found::quick;
  if (came_from_storage(result)) note_fetched(read, *result, bytes);
  if (result->found != Found::cached) hold_until_read(read, *result);
  if (kept || open_files_ < env_.limits.open_files) open_files_ += std::exchange(kept, result->file) ? 0 : 1;
  if (part.state == State::warming && part.reads == 0 && part.requested >= *part.bytes) {
    if (!std::exchange(part.was_cached, true) && chapter.batch && read.part < chapter.pages()) {
      ++(part.unread > 0 ? chapter.batch->line.done : chapter.batch->line.skipped);
    }
    part.state = State::warm;
    part.checked = env_.now();
    part.head_time = {};
    // SMB's default mode drops a file's cache at its last close, and FUSE may at its next open, so there it stays open
    // until it is read. On NFS an idle descriptor would turn a deleted file into a .nfsXXXX one.
    if (!chapter.disk->needs_open_files() || part.is_used) part.file = nullptr;
  }
  // Only like reads compare: a short last chunk would pass for quick storage, and one beside a reader's own read of
  // that page would time that one.
  return bytes == chunk_bytes && part.waiters == 0;
}

void Fetcher::note_fetched(const Read& read, const ReadResult& result, std::uint64_t bytes) {
  Chapter& chapter = *read.chapter;
  Part& part = chapter.parts[read.part];
  const Duration took = result.open_time + result.read_time;
  if (!chapter.batch) chapter.batch = {env_.now() - took, env_.now(), {.idle_s = to_seconds(read.idle), .failed = 0}};
  trace::Ahead& line = chapter.batch->line;
  line.bytes += static_cast<std::int64_t>(bytes);
  if (!line.first_ms) std::tie(line.first_ms, line.open_ms) = std::pair(to_ms(took), to_ms(result.open_time));
  if (part.state != State::warming) return;

  part.was_cached = false;
  if (read.extent.offset == 0 && chapter.has_own_file(read.part)) part.head_time = took;
  if (read.part >= chapter.pages() || part.is_used) return;
  const std::uint64_t more = std::min(bytes, *part.bytes - std::min(*part.bytes, part.unread));
  part.unread += more;
  unread_bytes_ += more;
}

// Held memory cannot be reclaimed, so it stays within half of the budget. ZFS would keep it twice: there and in the
// ARC.
void Fetcher::hold_until_read(const Read& read, const ReadResult& result) {
  Chapter& chapter = *read.chapter;
  Part& part = chapter.parts[read.part];
  const std::uint64_t most =
      std::min<std::uint64_t>(env_.limits.unread_holds, env_.limits.budget_bytes / 2 / chunk_bytes);
  if (holds_ >= most || chapter.disk->obstacle_to_holding() || chapter.disk->mount.type == "zfs") return;
  if (part.unread == 0 || part.waiters > 0 || read.extent.length > chunk_bytes) return;
  std::shared_ptr<Hold>& hold = part.holds[read.extent.offset];
  if (hold && result.found == Found::quick) return;
  holds_ += hold ? 0 : 1;
  const auto tried = [this, read] {
    if (read.chapter->version == read.version) chapters_.touch(*read.chapter, read.part);
  };
  hold = env_.hold_soon(chapter.path_of(read.part), result.file,
                        {chapter.extent_of(read.part).offset + read.extent.offset, read.extent.length}, tried);
}

// A neighbour waits for our read, which has the page's first bytes locked, and only then starts its own. Each open file
// may pay a seek or a stall, so it would wait twice, unless the rest is asked for behind ours.
void Fetcher::hurry(const ChapterPtr& chapter, std::size_t page) {
  const Part& part = chapter->parts[page];
  const bool is_unfinished = part.state == State::warming && (!part.bytes || part.requested < *part.bytes);
  if (is_unfinished && !part.was_cached && chapter->has_own_file(page) && chapter->disk->slots.admits_a_rush()) {
    fetch(chapter, page, false, true, nullptr);
  }
}

void Fetcher::use(Chapter& chapter, std::size_t page, Audience audience, const Timing& timing, bool counts) {
  account_.note_use(chapter, page, audience, timing, counts);
  Part& part = chapter.parts[page];
  unread_bytes_ -= std::min(unread_bytes_, std::exchange(part.unread, 0));
  part.state = State::warm;
  part.was_cached = true;
  part.checked = part.wanted = env_.now();
  part.file = nullptr;
  part.holds.clear();
  ++part.changes;
}

// As a failure, so that it is left alone until its reader has moved.
void Fetcher::discard(Chapter& chapter, std::size_t index) {
  Part& part = chapter.parts[index];
  if (part.state == State::cold) return;
  part = {.state = State::failed,
          .reads = part.reads,
          .waiters = part.waiters,
          .changes = part.changes + 1,
          .bytes = part.bytes,
          .checked = env_.now() - 3s,
          .wanted = env_.now()};
}

bool Fetcher::sweep(Duration grace) {
  unread_bytes_ = open_files_ = holds_ = 0;
  bool has_more = false;
  for (const auto& [path, chapter] : chapters_.all()) has_more = sweep(*chapter, grace) || has_more;
  return has_more;
}

bool Fetcher::sweep(Chapter& chapter, Duration grace) {
  const TimePoint now = env_.now();
  const auto is_left = [now](TimePoint wanted) { return now - wanted >= 500ms; };
  const bool stays_open = now - chapter.kept_open < 3s;
  if (!stays_open) chapter.file = nullptr;
  open_files_ += chapter.file ? 1 : 0;
  bool has_more = false;
  std::uint64_t wasted = 0;
  for (Part& part : chapter.parts) {
    if (part.state != State::cold && part.reads == 0 && now - part.wanted >= grace) {
      wasted += part.unread;
      part = {.is_touched = part.is_touched, .waiters = part.waiters, .changes = part.changes + 1, .bytes = part.bytes};
    }
    if (!stays_open || open_files_ >= env_.limits.open_files) part.file = nullptr;
    if (!stays_open) part.holds.clear();
    has_more = has_more || part.file || !part.holds.empty() || (part.state != State::cold && is_left(part.wanted));
    open_files_ += part.file ? 1 : 0;
    holds_ += part.holds.size();
    unread_bytes_ += part.unread;
  }
  account_.totals.wasted_bytes += wasted;
  if (wasted > 0) env_.tracer.write(trace::Waste{static_cast<std::int64_t>(wasted)});

  if (chapter.batch && chapter.reads == 0 && now - chapter.batch->ended >= 500ms) {
    auto [began, ended, line] = *std::exchange(chapter.batch, std::nullopt);
    line.tag = chapter.path.text();
    line.files = std::max(line.files, line.done + line.skipped);
    line.ms = to_ms(ended - began);
    line.replaced = is_left(chapter.wanted);
    line.lookup_ms = to_ms(std::exchange(chapter.longest_open, {}));
    env_.tracer.write_at(env_.tracer.ago(now - ended), line);
  }
  return has_more || chapter.file || chapter.batch;
}

}  // namespace pagewarm::engine
