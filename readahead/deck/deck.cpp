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
  changes_.insert(changes_.size() < max_changes ? std::pair(path, is_within) : std::pair(Path(), true));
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
          entry->failure ? (is_within ? path : path.parent()).contains(entry->place.chapter)
                         : start != nullptr && (start->lacks_next || start->has_moved_on) && overlaps(start->series);
      if (is_its_own && start != nullptr) entry->rehearsed = {};
      entry->is_stale |= is_its_own || may_mend;
    }
  }
  changes_.clear();
}

void Deck::mounts_changed() {
  for (const EntryPtr& entry : places.all() | std::views::values) {
    // A union is given for a file whose branch has been forgotten.
    const DiskPtr disk = entry->disk ? chapters_.disks.of(entry->chapter()) : nullptr;
    if (disk == entry->disk || (disk->mount.is_union() && disk->mount.point != entry->disk->mount.point)) continue;
    *entry = {.place = std::move(entry->place), .stream = entry->stream, .is_playing = entry->is_playing};
    places.has_changed = true;
  }
}

bool Deck::tick() {
  // A download is many changes, and is looked at when they have stopped.
  if (!changes_.empty() && (env_.now() - last_change_ >= 2s || changes_.size() > 64)) apply_changes();
  if (places.has_changed || env_.now() - last_choice_ >= 1h) choose();
  start_jobs();
  return !changes_.empty() || (!ranked_.empty() && chapters_.disks.is_any_awake());
}

// The choice is made as if every disk were awake. What it leaves out stays in memory until the room is needed.
void Deck::choose() {
  last_choice_ = env_.now();
  places.forget_old();
  const auto all = places.all() | std::views::values;
  std::vector<EntryPtr> entries(all.begin(), all.end());
  set_chances(entries, env_.now(), env_.policy);
  if (entries.size() > Places::max) {
    const auto last = entries.begin() + Places::max / 8 * 7;
    std::ranges::nth_element(entries, last, std::greater(), [](const EntryPtr& each) { return each->chance; });
    places.remove(
        [least = (*last)->chance](const Entry& each) { return each.place.is_inferred() && each.chance <= least; });
    return choose();
  }
  places.has_changed = false;

  candidates_ = rank(entries, env_.policy);
  for (const EntryPtr& entry : entries)
    std::tie(entry->wanted, entry->is_left_out) = std::pair(std::array<bool, tier_count>{}, false);
  ranked_.clear();
  Footprint chosen;
  bool is_full = false;
  for (const auto& [entry, tier, value] : candidates_) {
    if (tier == core_tier) ranked_.push_back(entry);
    const bool takes_no_room = !entry->start && entry->failure && !entry->waits_for_a_disk();
    // A guess at its size may be too high, so places are planned until one is known not to fit.
    const bool is_worth_planning = !entry->start && !is_full && chosen.bytes < env_.limits.deck_bytes;
    if (tier == core_tier || entry->wanted[core_tier])
      entry->wanted[tier] = takes_no_room || chosen.add(*entry, tier, env_.limits);
    if (tier == core_tier && !entry->wanted[tier])
      std::tie(entry->wanted[tier], is_full) = std::pair(is_worth_planning, true);
    entry->is_left_out = !entry->wanted[core_tier];
  }
  lacks_descriptors_ = chosen.descriptors + 1 >= env_.limits.deck_descriptors;
  for (const EntryPtr& entry : entries) {
    if (!entry->wanted[core_tier] && !entry->is_left_out) entry->holds = {};
  }
  evict();
}

void Deck::evict() {
  Footprint taken, held;
  for (const auto& [disk, job] : jobs_) {
    if (!job->reads.empty() && job->entry->start && job->entry->wanted[job->tier])
      taken.add(*job->entry, job->tier, env_.limits);
  }
  for (const bool is_wanted : {true, false}) {
    for (const auto& [entry, tier, value] : candidates_) {
      if (!entry->holds[tier] || entry->wanted[tier] != is_wanted) continue;
      if (!entry->holds[core_tier] || !taken.add(*entry, tier, env_.limits)) entry->holds[tier] = nullptr;
      if (entry->holds[tier]) held.add(*entry, tier, no_limits);
    }
  }
  held_bytes_ = held.bytes;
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
  if (entry.is_playing || now - entry.moved < policy.settle) return false;
  if (entry.may_wake) return true;
  if (entry.waits_for_a_disk()) return has_new_disk;
  if (entry.is_stale) return now - entry.rehearsed >= policy.between_rehearsals;
  if (entry.failure)
    return has_new_disk ||
           now - entry.checked >= std::min<Duration>(2s * (1 << std::min(entry.failures, 9)), between_checks);
  return entry.lacks_any() || (entry.start->lacks_next && has_new_disk) || now - entry.checked >= between_checks;
}

void Deck::start_jobs() {
  const bool is_any_awake = chapters_.disks.is_any_awake();
  for (const EntryPtr& entry : ranked_) {
    if (!(is_any_awake || entry->may_wake) || !is_due(*entry)) continue;
    const DiskPtr disk = chapters_.disks.of(entry->place.chapter);
    const auto is_its = [&](const auto& each) { return each.second->entry == entry; };
    const bool is_swept = env_.now() < disk->sweep_ends && entry->place.is_inferred();
    if (jobs_.contains(disk) || std::ranges::any_of(jobs_, is_its) || is_swept) continue;
    const JobPtr job = std::make_shared<Job>(Job{entry, disk});
    jobs_[disk] = job.get();
    plan(job);
  }
}

void Deck::plan(const JobPtr& job) {
  Entry& entry = *job->entry;
  std::set<std::string> awake;
  for (const auto& [point, disk] : chapters_.disks.all()) {
    if (entry.may_wake || chapters_.disks.is_awake(*disk)) awake.insert(point);
  }
  // A file that has changed can look as it did, so only a plain check may keep the start that it has.
  const StartPtr previous = entry.is_stale && entry.rehearsed == TimePoint{} ? nullptr : entry.start;
  std::tie(entry.is_stale, entry.may_wake, entry.checked) = std::tuple(false, false, env_.now());
  job->masked.push_back(chapters_.mask(entry.chapter()));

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
  if (const auto obstacle = entry.disk->obstacle_to_holding();
      obstacle && (entry.disk->holds != false || entry.failures % 4 != 3))
    return finish(job, fail(Fault::broken, *obstacle));
  if (start != entry.start) {
    if (const auto origin = places.all().find(entry.place.origin); origin != places.all().end())
      job->replaced.insert(job->replaced.end(), origin->second->holds.begin(), origin->second->holds.end());
    for (std::shared_ptr<Hold>& hold : entry.holds) job->replaced.push_back(std::move(hold));
    const bool is_news = !entry.start || entry.start->here.chapter != start->here.chapter;
    entry.start = start;
    entry.rehearsed = start->seconds ? env_.now() : env_.now() - env_.policy.between_rehearsals;
    if (!entry.is_stale) places.planned(entry);
    choose();
    if (is_news && entry.lacks(core_tier)) {
      env_.tracer.write(trace::Deck{.action = "kept",
                                    .chapter = start->here.chapter.text(),
                                    .page = static_cast<std::int64_t>(start->here.page + 1)});
    }
  }
  fill(job);
}

void Deck::fill(const JobPtr& job) {
  Entry& entry = *job->entry;
  if (job->reads.empty() || !entry.lacks(job->tier) || !entry.start) {
    for (job->tier = core_tier; job->tier < tier_count && !entry.lacks(job->tier);) ++job->tier;
    if (job->tier == tier_count || !entry.start) return finish(job, {});
    job->reads = reads_for(entry.start->tiers[job->tier], env_.new_hold(entry.chapter()));
    job->reads.front().tests_hold = entry.disk->holds != true;
    if (entry.start->next) job->masked.push_back(chapters_.mask(entry.start->next->chapter));
    evict();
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
    if (read.ends_hold && job->entry->wanted[job->tier]) job->entry->holds[job->tier] = read.hold;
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
    outcome ? evict() : choose();
  }
  start_jobs();
}

std::optional<std::string> Deck::problem_of(const Entry& entry, std::string_view on_its_way) const {
  const std::string full = lacks_descriptors_ ? "the deck has used its share of descriptors: see pagewarm doctor"
                                              : "the deck is full: raise --deck-mb, or free some memory";
  const bool is_behind = entry.start && entry.start->planned_for != entry.place.position;
  if (entry.is_left_out && !entry.holds[core_tier]) return full;
  if (entry.is_playing) return "it is being played, and is held when that stops";
  if (!entry.lacks_any() && !is_behind) {
    const bool is_cut = entry.start && !entry.holds[ahead_tier] && !entry.start->tiers[ahead_tier].empty();
    return is_cut ? std::optional("it starts at once, but may then wait for the disk, since " + full) : std::nullopt;
  }
  if (entry.failure && !entry.waits_for_a_disk()) return entry.failure->message;
  return entry.waits_for_a_disk() || !(chapters_.disks.is_any_awake() || entry.may_wake || !jobs_.empty())
             ? "it is fetched when its disk is next awake"
             : std::string(on_its_way);
}

}  // namespace pagewarm::engine
