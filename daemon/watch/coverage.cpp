#include "daemon/watch/coverage.h"

#include <malloc.h>
#include <spdlog/spdlog.h>

#include <algorithm>
#include <deque>
#include <tuple>
#include <utility>

#include "trace/measure.h"

namespace pagewarm::watch {
namespace {

using IndexKind = library::Index::Kind;

constexpr Duration between_renewals = 1min, between_recoveries = 1min, between_limit_checks = 10s;
/// How long after a new folder others may still be appearing in it.
constexpr Duration filling_time = 30s;
/// Keeps the cost of choosing, which grows with the library, to a small part of the loop's time.
constexpr Duration rest_for_each_folder = 50us;

bool every_watch(const WatchTable::Watch&) { return true; }

/// Lowest for shelves, then for series and volumes, then for chapters; and within each for the newest.
std::uint64_t rank_of(const library::Index::Folder& folder) {
  if (folder.kind == IndexKind::shelf || folder.path.is_top()) return 0;
  const bool is_leaf = folder.kind == IndexKind::chapter || folder.kind == IndexKind::empty;
  const std::uint64_t age = INT64_MAX - std::clamp<std::int64_t>(folder.modified_ns, 0, INT64_MAX - 1);
  return (is_leaf ? std::uint64_t{1} << 63 : 0) | age;
}

}  // namespace

Coverage::Coverage(loop::Loop& loop, loop::StoragePools& pools, storage::SystemStorage& storage,
                   library::Library& library, scan::Scanner& scanner, std::shared_ptr<const storage::Inotify> inotify)
    : storage_(storage),
      library_(library),
      scanner_(scanner),
      table_(pools, storage, std::move(inotify),
             {.added =
                  [this](const storage::Path& folder) {
                    // What appeared in it between its listing and its watch raised no event.
                    if (Clock::now() < filling_until_) scanner_.rescan(folder);
                  },
              .found =
                  [this](const storage::Path& path, bool is_folder, storage::BranchId branch) {
                    if (is_folder) return appeared_on(branch, path);
                    storage_.sightings().appeared(path, branch, Clock::now());
                  },
              .ran_out = [this] { ran_out(); },
              .caught_up = [this] { return_memory(); }}),
      chooser_(loop, "watch", {.threads = 1, .queue = 4}),
      choice_timer_(loop, [this] { choose_now(); }),
      limit_timer_(loop, [this] { check_limit(); }),
      recovery_timer_(loop, [this] {
        next_recovery_ = Clock::now() + between_recoveries;
        renew_all_ = true;
        scanner_.rescan_all();
      }) {
  scanner_.after_each_scan([this](const storage::Path& folder, bool changed) {
    if (changed || renew_all_ || table_.find(folder) == nullptr) choose_soon();
  });
  scanner_.on_leaves(std::bind_front(&Coverage::watch_early, this));
  choose_soon();
}

const WatchTable::Watches::value_type* Coverage::folder_of(int watch, TimePoint now) {
  WatchTable::Watches::value_type* found = table_.find(watch);
  if (found == nullptr) return nullptr;
  (found->second.branch == storage::no_branch ? found->second : *table_.find(found->first)).used = now;
  return found;
}

// A watch falls silent when another machine replaces its folder, so one that is wanted is also renewed.
void Coverage::want(const storage::Path& folder) {
  const TimePoint now = Clock::now();
  WatchTable::Watch* watch = table_.find(folder);
  if (watch == nullptr) make_room();
  if (watch == nullptr || now - watch->added >= between_renewals) return table_.add_now(folder, now);
  watch->used = now;
}

void Coverage::appeared(const storage::Path& path, bool is_folder) {
  if (is_folder) {
    filling_until_ = Clock::now() + filling_time;
    want(path);
  }
  scanner_.rescan(path.parent());
}

void Coverage::vanished(const storage::Path& path, bool is_folder) {
  if (is_folder) table_.remove_if(path, every_watch);
  scanner_.rescan(path.parent());
}

void Coverage::appeared_on(storage::BranchId branch, const storage::Path& folder) {
  if (table_.find(folder) != nullptr) return table_.add_on(folder, branch);
  if (!library_.index().find(folder)) appeared(folder, true);
}

void Coverage::vanished_from(storage::BranchId branch, const storage::Path& folder) {
  table_.remove_on(folder, branch);
  const auto [first, end] = table_.all().equal_range(folder);
  if (std::distance(first, end) <= 1) scanner_.rescan(folder.parent());
}

void Coverage::check_above(const storage::Inotify::Event& event) {
  for (const auto& [top, branch] : table_.tops_below(event.watch, event.name)) {
    event.kind == storage::Inotify::Kind::appeared ? table_.add_on(top, branch) : table_.remove_on(top, branch);
  }
}

// Its folder may be there again, or still: a removal can cross with the addition of the same folder under a new name.
void Coverage::watch_ended(int watch) {
  const std::optional<Watched> ended = table_.ended(watch);
  if (!ended) return;
  ended->branch == storage::no_branch ? table_.add(ended->folder) : table_.add_on(ended->folder, ended->branch);
}

void Coverage::unmounted(int watch) {
  if (table_.ended(watch)) choice_timer_.after(1s);
}

void Coverage::mount_changed(const storage::MountChange& change) {
  table_.mount_changed(change);
  choose_soon();
}

void Coverage::events_lost() {
  if (!recovery_timer_.is_set()) recovery_timer_.after(std::max<Duration>(next_recovery_ - Clock::now(), 500ms));
}

bool Coverage::ready() const {
  was_ready_ = was_ready_ || (scanner_.ready() && !choosing_ && !choice_timer_.is_set() && table_.is_caught_up());
  return was_ready_;
}

std::optional<std::string> Coverage::problem() const {
  if (chosen_ >= folders_) return std::nullopt;
  return fmt::format(
      "{} of {} folders are watched, because {} is {}{}; a reader in the others is noticed only if their service "
      "lists the folder. To watch all, run: {}",
      chosen_, folders_, limit_.setting, limit_.watches,
      left_by_others_ < limit_.share() ? " and other programs have most of that" : "",
      limit_.command_to_fit(folders_ * watches_for_each_folder()));
}

Coverage::Choice Coverage::choose(const library::Index& index, Hashes watched, std::size_t left_by_others,
                                  std::size_t watches_each) {
  const trace::Scope measured{trace::Category::watch, "choose"};
  std::ranges::sort(watched);
  std::deque<std::pair<std::uint64_t, std::uint64_t>> all;
  std::deque<std::pair<std::uint64_t, storage::Path>> unwatched;
  index.for_each({}, [&](const library::Index::Folder& folder) {
    const auto [rank, hash] = all.emplace_back(rank_of(folder), storage::hash_of(folder.path.text()));
    if (!std::ranges::binary_search(watched, hash)) unwatched.emplace_back(rank, folder.path);
  });
  std::ranges::sort(all);
  std::ranges::sort(unwatched);

  Choice choice{storage::read_watch_limit(), all.size()};
  const std::size_t budget = std::min(choice.limit.share(), left_by_others);
  choice.chosen.resize(std::min(all.size(), (budget - std::min<std::size_t>(budget / 4, 512)) / watches_each));
  for (std::size_t at = 0; at < choice.chosen.size(); ++at) choice.chosen[at] = all[at].second;
  std::ranges::sort(choice.chosen);
  for (auto& [rank, path] : unwatched) {
    if (std::ranges::binary_search(choice.chosen, storage::hash_of(path.text())))
      choice.missing.push_back(std::move(path));
  }
  return choice;
}

// A share's client forgets a lookup within seconds, so to wait for the choice would cost another for each folder. The
// choice may still drop these, and has room for its own meanwhile.
void Coverage::watch_early(const std::vector<storage::Path>& folders) {
  for (const storage::Path& folder : folders) {
    if (table_.all().size() >= budget() / 3 * 2) return;
    if (table_.find(folder) == nullptr && can_watch(folder)) table_.add(folder, round_);
  }
}

// Looking into a share that the automounter has put away would mount it again.
bool Coverage::can_watch(const storage::Path& folder) const {
  return storage_.location_of(folder) && storage_.mount_at(folder)->type != "autofs";
}

// Most folders of a union are on one branch.
std::size_t Coverage::watches_for_each_folder() const {
  const auto has_branches = [](const storage::MountPoint& point) { return !point.branches.empty(); };
  return std::ranges::any_of(storage_.mount_points(), has_branches) ? 2 : 1;
}

void Coverage::choose_soon() {
  const Duration rest = was_ready_ ? next_choice_ - Clock::now() : Duration{};
  if (!choice_timer_.is_set()) choice_timer_.after(std::max(rest, Duration{}));
}

void Coverage::choose_now() {
  choose_again_ = choosing_;
  if (choosing_) return;
  Hashes watched;
  watched.reserve(table_.all().size());
  for (const auto& [folder, watch] : table_.all()) {
    if (!renew_all_) watched.push_back(storage::hash_of(folder.text()));
  }
  renew_all_ = false;
  auto work = [&index = library_.index(), watched = std::move(watched), left = left_by_others_,
               each = watches_for_each_folder()]() mutable { return choose(index, std::move(watched), left, each); };
  choosing_ = chooser_.run(std::move(work), [this, is_counted = scanner_.ready()](Choice choice) {
    choosing_ = false;
    apply(std::move(choice));
    if (is_counted) warn_of_the_limit();
    if (table_.is_caught_up()) return_memory();
    if (choose_again_) choose_soon();
  });
}

void Coverage::apply(Choice choice) {
  std::tie(limit_, folders_, chosen_) = std::tuple(choice.limit, choice.folders, choice.chosen.size());
  table_.limit_branches(budget());
  ++round_;
  table_.mark_if(round_, [&](const storage::Path& folder) {
    return std::ranges::binary_search(choice.chosen, storage::hash_of(folder.text()));
  });
  table_.remove_if({}, [&](const WatchTable::Watch& each) { return each.round != round_ && each.used == TimePoint{}; });
  for (storage::Path& folder : choice.missing) {
    if (can_watch(folder)) table_.add(std::move(folder), round_);
  }
  has_memory_to_return_ = true;
  if (table_.all().size() > budget()) make_room();
  next_choice_ = Clock::now() + rest_for_each_folder * folders_;

  problem() ? limit_timer_.every(between_limit_checks) : limit_timer_.cancel();
}

// Not during the first scan, when it would advise too low a limit.
void Coverage::warn_of_the_limit() {
  const std::optional<std::string> limited = problem();
  if (!std::exchange(has_warned_, limited.has_value()) && limited) spdlog::warn("{}", *limited);
}

// Scanning and choosing copy folders' paths, and malloc keeps such small pieces to itself.
void Coverage::return_memory() {
  if (std::exchange(has_memory_to_return_, false)) std::ignore = chooser_.run([] { malloc_trim(0); }, [] {});
}

void Coverage::check_limit() {
  std::ignore = chooser_.run(storage::read_watch_limit, [this](const storage::WatchLimit& limit) {
    if (limit == limit_) return;
    left_by_others_ = std::numeric_limits<std::size_t>::max();
    choose_soon();
  });
}

// Gives some back: the neighbour needs watches too, to notice new chapters.
void Coverage::ran_out() {
  left_by_others_ = std::min(left_by_others_, table_.in_force() - table_.in_force() / 8);
  choose_soon();
}

// Of the watches that were added on demand, the ones longest unused go.
void Coverage::make_room() {
  if (table_.all().size() < budget()) return;
  std::vector<TimePoint> uses;
  for (const auto& [folder, watch] : table_.all()) {
    if (watch.branch == storage::no_branch && watch.round != round_) uses.push_back(watch.used);
  }
  if (uses.empty()) return;
  const std::size_t excess = table_.all().size() - budget() + uses.size() / 8;
  const auto last = uses.begin() + static_cast<std::ptrdiff_t>(std::min(excess, uses.size() - 1));
  std::ranges::nth_element(uses, last);
  table_.remove_if({}, [&](const WatchTable::Watch& each) { return each.round != round_ && each.used <= *last; });
}

}  // namespace pagewarm::watch
