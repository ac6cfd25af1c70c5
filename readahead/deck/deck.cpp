#include "readahead/deck/deck.h"

#include <algorithm>
#include <ranges>

namespace pagewarm::engine {
namespace {

/// Another machine changes files with no event here, so a held place is looked at again this often, while its disk is
/// awake.
constexpr Duration between_checks = 10min;
constexpr Limits no_limits{.deck_bytes = UINT64_MAX / 2, .deck_descriptors = SIZE_MAX / 2};

/// The reads that hold a tier: small enough to stand back between, and each within one file.
std::deque<ReadJob> reads_for(const std::vector<formats::Range>& ranges, const std::shared_ptr<Hold>& hold) {
  constexpr std::uint64_t max_bytes = 2 * Fetcher::chunk_bytes, max_extents = 16;
  std::deque<ReadJob> reads;
  std::uint64_t room = 0;
  for (const auto& [file, extent] : ranges) {
    for (std::uint64_t at = extent.offset; at < extent.end();) {
      if (room == 0 || reads.back().path != file || reads.back().extents.size() == max_extents) {
        reads.push_back({.path = file, .hold = hold});
        room = max_bytes;
      }
      const Extent part = reads.back().extents.emplace_back(Extent{at, std::min(room, extent.end() - at)});
      room -= part.length;
      at = part.end();
    }
  }
  reads.back().ends_hold = true;
  return reads;
}

}  // namespace

void Deck::changed(const Path& path, bool is_within) {
  constexpr std::size_t max_changes = 1024;
  if (changes_.size() == max_changes) apply_changes();
  changes_.emplace(path, is_within);
  last_change_ = env_.now();
  env_.run_by(env_.now() + 1s);
}

void Deck::apply_changes() {
  for (const EntryPtr& entry : ranked_) {
    const Start* start = entry->start.get();
    for (const auto& [path, is_within] : changes_) {
      const auto overlaps = [&](const Path& other) { return path.contains(other) || other.contains(path); };
      const bool is_its_own = !is_within && (overlaps(entry->place.chapter) || overlaps(entry->chapter()) ||
                                             (start != nullptr && start->next && overlaps(start->next->chapter)));
      // What it lacks may have come.
      const bool may_mend =
          entry->failure ? entry->failure->fault != Fault::broken &&
                               (is_within ? path : path.parent()).contains(entry->place.chapter)
                         : start != nullptr && (start->lacks_next || start->has_moved_on) && overlaps(start->series);
      entry->has_changed_files |= is_its_own;
      entry->is_stale |= is_its_own || may_mend;
    }
  }
  changes_.clear();
}

void Deck::mounts_changed() {
  const auto has_left = [this](const Entry& entry, const DiskPtr& before) {
    const DiskPtr disk = chapters_.disks.of(entry.chapter());
    // A union is given for a file whose branch has been forgotten.
    return disk != before && !(disk->mount.is_union() && disk->mount.point != before->mount.point);
  };
  for (const auto& [disk, job] : jobs_) {
    // It may hang for good on the mount that has gone, so it is left with a place that nobody knows.
    if (has_left(*job->entry, disk)) std::exchange(job->entry, std::make_shared<Entry>())->is_stale = true;
  }
  for (const EntryPtr& entry : places.all() | std::views::values) {
    if (!entry->disk || !has_left(*entry, entry->disk)) continue;
    *entry = {.place = std::move(entry->place), .stream = entry->stream, .is_playing = entry->is_playing};
    places.has_changed = true;
  }
}

bool Deck::tick() {
  // A download is many changes, and is looked at when they have stopped.
  if (!changes_.empty() && (env_.now() - last_change_ >= 2s || changes_.size() > 64)) apply_changes();
  ranked_since_tick_ = 0;
  places.has_changed || env_.now() - last_choice_ >= 1h ? choose() : list_due();
  start_jobs();
  return !changes_.empty() || (!ranked_.empty() && chapters_.disks.is_any_awake());
}

// The choice is made as if every disk were awake. What it leaves out stays in memory until the room is needed.
void Deck::choose() {
  last_choice_ = env_.now();
  places.forget_old();
  const auto all = places.all() | std::views::values;
  std::vector<EntryPtr> entries(all.begin(), all.end());
  ranked_since_tick_ += entries.size();
  set_chances(entries, env_.now(), env_.policy);
  if (entries.size() > Places::max) {
    const auto last = entries.begin() + Places::max / 8 * 7;
    std::ranges::nth_element(entries, last, std::greater(), [](const EntryPtr& each) { return each->chance; });
    places.remove(
        [least = (*last)->chance](const Entry& each) { return each.place.is_inferred() && each.chance <= least; });
    entries.assign(all.begin(), all.end());
  }
  places.has_changed = false;
  places.index();

  candidates_ = rank(entries, env_.policy);
  for (const EntryPtr& entry : entries) {
    entry->wanted = entry->worthwhile = {};
    entry->awaits_ranking = false;
  }
  ranked_.clear();
  Footprint chosen;
  bool is_full = false;
  for (const auto& [entry, tier, value] : candidates_) {
    entry->worthwhile[tier] = true;
    if (tier == core_tier) ranked_.push_back(entry);
    const bool takes_no_room = !entry->start && entry->failure && !entry->waits_for_a_disk();
    // A guess at its size may be too high, so places are planned until one is known not to fit.
    const bool is_worth_planning = !entry->start && !is_full && chosen.bytes < env_.limits.deck_bytes;
    if (tier == core_tier || entry->wanted[core_tier])
      entry->wanted[tier] = takes_no_room || chosen.add(*entry, tier, env_.limits);
    if (tier == core_tier && !entry->wanted[tier])
      std::tie(entry->wanted[tier], is_full) = std::pair(is_worth_planning, true);
  }
  lacks_descriptors_ = chosen.has_run_out_of_descriptors;
  for (const EntryPtr& entry : entries) {
    for (std::size_t tier = 0; tier < tier_count; ++tier) {
      if (!entry->worthwhile[tier]) entry->holds[tier] = nullptr;
    }
  }
  evict();
  list_due();
}

// To rank them all again for each one that is planned would take the square of their number.
void Deck::choose_soon(Entry& changed) {
  constexpr std::size_t max_ranked_in_a_tick = 500;
  changed.awaits_ranking = places.has_changed = true;
  ranked_since_tick_ < max_ranked_in_a_tick ? choose() : env_.run_by(env_.now() + 1s);
}

void Deck::evict() {
  taken_ = {};
  for (const auto& [disk, job] : jobs_) {
    if (!job->reads.empty() && job->entry->start && job->entry->wanted[job->tier])
      taken_.add(*job->entry, job->tier, env_.limits);
  }
  for (const bool is_wanted : {true, false}) {
    for (const auto& [entry, tier, value] : candidates_) {
      if (!entry->holds[tier] || entry->wanted[tier] != is_wanted) continue;
      if (!entry->holds[core_tier] || !taken_.add(*entry, tier, env_.limits)) entry->holds[tier] = nullptr;
    }
  }
}

std::uint64_t Deck::held_bytes() const {
  Footprint held;
  for (const auto& [entry, tier, value] : candidates_) {
    if (entry->holds[tier]) held.add(*entry, tier, no_limits);
  }
  return held.bytes;
}

std::uint64_t Deck::worthwhile_bytes() const {
  Footprint all;
  for (const auto& [entry, tier, value] : candidates_) all.add(*entry, tier, no_limits);
  return all.bytes;
}

bool Deck::is_due(const Entry& entry) const {
  const TimePoint now = env_.now();
  const Policy& policy = env_.policy;
  const bool has_new_disk = chapters_.disks.last_awakening() > entry.checked;
  if (!entry.wanted[core_tier] && !(entry.is_stale && entry.start)) return false;
  if (entry.is_playing || entry.awaits_ranking || now - entry.moved < policy.settle) return false;
  if (may_wake(entry) && (entry.is_stale || entry.lacks_any())) return true;
  if (entry.waits_for_a_disk()) return has_new_disk;
  if (entry.is_stale) return entry.has_changed_files || now - entry.rehearsed >= policy.between_rehearsals;
  const Duration since = now - entry.checked, backoff = 2s * (1 << std::min(entry.failures, 16));
  // A file that cannot be played is likely to stay so, and each try may read much of it.
  if (entry.failure && entry.failure->fault == Fault::broken) return since >= std::min<Duration>(16 * backoff, 24h);
  if (entry.failure) return has_new_disk || since >= std::min(backoff, between_checks);
  return entry.lacks_any() || (entry.start->lacks_next && has_new_disk) || since >= between_checks;
}

void Deck::list_due() {
  const bool is_any_awake = chapters_.disks.is_any_awake();
  due_.clear();
  for (const EntryPtr& entry : ranked_) {
    if ((is_any_awake || may_wake(*entry)) && is_due(*entry))
      due_[chapters_.disks.of(entry->place.chapter)].push_back(entry);
  }
}

void Deck::start_jobs() {
  for (auto& [disk, entries] : due_) {
    for (; !entries.empty() && !jobs_.contains(disk); entries.pop_front()) {
      const EntryPtr& entry = entries.front();
      const auto is_its = [&](const auto& each) { return each.second->entry == entry; };
      const bool is_swept = env_.now() < disk->sweep_ends && entry->place.is_inferred();
      if (!is_due(*entry) || std::ranges::any_of(jobs_, is_its) || is_swept) continue;
      const JobPtr job = std::make_shared<Job>(Job{entry, disk});
      jobs_[disk] = job.get();
      plan(job);
    }
  }
}

/// Keeps the job's reads from passing for a reader's, in its chapter and in the next if that is known.
void Deck::mask(Job& job) {
  const StartPtr& start = job.entry->start;
  const ChapterPtr here = job.masked.emplace_back(chapters_.mask(job.entry->chapter()));
  const std::optional<Path> next = start && start->next ? start->next->chapter : here->next;
  if (next) job.masked.push_back(chapters_.mask(*next));
}

void Deck::plan(const JobPtr& job) {
  Entry& entry = *job->entry;
  std::set<std::string> awake;
  for (const auto& [point, disk] : chapters_.disks.all()) {
    // Where its branch is not known, the search for it has to go through the others.
    const bool is_its_own = disk == job->disk || job->disk->mount.is_union();
    if (chapters_.disks.is_awake(*disk) || (is_its_own && may_wake(entry))) awake.insert(point);
  }
  // A file that has changed can look as it did, so only a plain check may keep the start that it has.
  const StartPtr previous = std::exchange(entry.has_changed_files, false) ? nullptr : entry.start;
  std::tie(entry.is_stale, entry.may_wake_until, entry.checked) = std::tuple(false, TimePoint{}, env_.now());
  mask(*job);

  const auto start = std::make_shared<StartPtr>();
  const auto work = [=, place = entry.place, horizon = job->disk->horizon(), policy = env_.policy,
                     limits = env_.limits](Files& files) {
    const Result<StartPtr> planned = plan_start(files, place, previous, horizon, policy, limits);
    if (planned) *start = *planned;
    return planned ? Result<>() : fail(planned.error());
  };
  env_.with_files(
      entry.place.chapter, [awake](const storage::Mount& mount) { return awake.contains(mount.point); }, work,
      [=, this](Result<> planned) { planned ? adopt(job, *start) : finish(job, std::move(planned)); });
}

void Deck::adopt(const JobPtr& job, const StartPtr& start) {
  Entry& entry = *job->entry;
  if (!places.all().contains(entry.place.id)) return finish(job, {});
  entry.disk = chapters_.disks.of(start->here.chapter);
  // One trial can fail by chance, so a disk that has failed it is given another now and then.
  const bool is_on_trial = entry.disk->holds == false && entry.failures % 2 == 1;
  if (const auto obstacle = entry.disk->obstacle_to_holding(); obstacle && !is_on_trial)
    return finish(job, fail(Fault::broken, *obstacle));
  if (start != entry.start) {
    if (const auto origin = places.all().find(entry.place.origin); origin != places.all().end())
      job->replaced.insert(job->replaced.end(), origin->second->holds.begin(), origin->second->holds.end());
    for (std::shared_ptr<Hold>& hold : entry.holds) job->replaced.push_back(std::move(hold));
    const bool is_news = !entry.start || entry.start->here.chapter != start->here.chapter;
    entry.start = start;
    entry.rehearsed = start->seconds ? env_.now() : env_.now() - env_.policy.between_rehearsals;
    if (!entry.is_stale) places.planned(entry);
    choose_soon(entry);
    if (is_news && entry.lacks(core_tier)) {
      env_.tracer.write(trace::Deck{.action = "kept",
                                    .chapter = start->here.chapter.text(),
                                    .page = static_cast<std::int64_t>(start->here.page + 1)});
    }
  }
  entry.awaits_ranking ? finish(job, {}) : fill(job);
}

void Deck::fill(const JobPtr& job) {
  Entry& entry = *job->entry;
  if (job->reads.empty() || !entry.lacks(job->tier) || !entry.start) {
    for (job->tier = core_tier; job->tier < tier_count && !entry.lacks(job->tier);) ++job->tier;
    if (job->tier == tier_count || !entry.start) return finish(job, {});
    job->reads = reads_for(entry.start->tiers[job->tier], env_.new_hold(entry.chapter()));
    job->reads.front().tests_hold = entry.disk->holds != true;
    mask(*job);  // Planning may have moved the start into another chapter.
    if (!taken_.add(entry, job->tier, env_.limits)) evict();
  }
  scheduler_.read_when_idle(job->reads.front(), [=, this, start = entry.start](Result<ReadResult> result) {
    const ReadJob read = std::move(job->reads.front());
    job->reads.pop_front();
    if (!result || job->entry->start != start) return finish(job, result ? Result<>() : fail(result.error()));
    Disk& disk = *job->entry->disk;
    if (read.tests_hold && std::exchange(disk.holds, result->has_held) != false && !result->has_held)
      env_.advise(*disk.obstacle_to_holding());
    if (!result->has_held) return finish(job, fail(Fault::broken, *disk.obstacle_to_holding()));
    // The first read after an open costs a seek.
    if (!read.ends_hold && job->reads.front().path == read.path) job->reads.front().file = std::move(result->file);
    if (read.ends_hold && job->entry->wanted[job->tier]) {
      job->entry->holds[job->tier] = read.hold;
      const std::size_t expected = std::exchange(job->entry->descriptors[job->tier], read.hold->descriptors);
      if (read.hold->descriptors > std::max<std::size_t>(expected, 1)) choose();
    }
    fill(job);
  });
}

void Deck::finish(const JobPtr& job, Result<> outcome) {
  Entry& entry = *job->entry;
  jobs_.erase(job->disk);
  for (const ChapterPtr& chapter : job->masked) chapters_.unmask(*chapter);
  job->replaced.clear();
  job->reads.clear();
  entry.failure = outcome ? std::nullopt : std::optional(outcome.error());
  if (entry.waits_for_a_disk()) {
    entry.is_stale |= !entry.start || entry.start->planned_for != entry.place.position;
  } else {
    entry.failures = outcome ? 0 : entry.failures + 1;
    // A share that is slow to answer still has the pages that are held.
    if (!outcome && (outcome.error().fault == Fault::missing || outcome.error().fault == Fault::broken)) {
      entry.start = nullptr;
      entry.holds = {};
    }
    if (!outcome) choose_soon(entry);
  }
  start_jobs();
}

std::optional<std::string> Deck::problem_of(const Entry& entry, std::string_view on_its_way) const {
  std::string full = lacks_descriptors_ ? "the deck has used its share of descriptors"
                                        : "the deck is full: raise --deck-mb, or free some memory";
  const bool is_behind = entry.start && entry.start->planned_for != entry.place.position;
  if (entry.is_left_out() && !entry.holds[core_tier]) return full;
  if (entry.is_playing) return "it is being played, and is held when that stops";
  if (!entry.lacks_any() && !is_behind) {
    const bool is_cut = entry.start && !entry.holds[ahead_tier] && !entry.start->tiers[ahead_tier].empty();
    if (!is_cut) return std::nullopt;
    return "it starts at once, but may then wait for the disk, since " +
           (entry.worthwhile[ahead_tier] ? full : "it is too unlikely to be worth more memory");
  }
  if (entry.failure && !entry.waits_for_a_disk()) return entry.failure->message;
  const bool may_read = chapters_.disks.is_any_awake() || may_wake(entry) || !jobs_.empty();
  return std::string(may_read && !entry.waits_for_a_disk() ? on_its_way : "it is fetched when its disk is next awake");
}

}  // namespace pagewarm::engine
