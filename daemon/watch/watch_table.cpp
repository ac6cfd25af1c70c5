#include "daemon/watch/watch_table.h"

#include <algorithm>
#include <utility>

namespace pagewarm::watch {
namespace {

using storage::no_branch;

constexpr std::size_t folders_in_a_job = 32, jobs_at_once = 4;

}  // namespace

WatchTable::WatchTable(loop::StoragePools& pools, storage::SystemStorage& storage,
                       std::shared_ptr<const storage::Inotify> inotify, Listeners listeners)
    : pools_(pools),
      storage_(storage),
      inotify_(std::move(inotify)),
      listeners_(std::move(listeners)),
      max_pins_(descriptor_limit() / 8) {}

void WatchTable::add(storage::Path folder, std::uint32_t round) {
  const std::shared_ptr<Queue>& queue = queue_for(folder);
  entry_for(folder).round = round;
  queue->waiting.push_back({std::move(folder), Addition::everywhere});
  start_jobs(queue);
}

void WatchTable::add_now(const storage::Path& folder, TimePoint now) {
  const std::shared_ptr<Queue>& queue = queue_for(folder);
  Watch& watch = entry_for(folder);
  watch.used = watch.added = now;
  if (queue->jobs < 4 * jobs_at_once) {
    start_job(queue, {{folder, watch.number < 0 ? Addition::everywhere : no_branch}}, max_pins_);
  } else if (watch.number < 0) {
    queue->waiting.push_front({folder, Addition::everywhere});
  }
}

void WatchTable::add_on(const storage::Path& folder, storage::BranchId branch) {
  const std::shared_ptr<Queue>& queue = queue_for(folder);
  queue->waiting.push_front({folder, branch});
  start_jobs(queue);
}

void WatchTable::mark_if(std::uint32_t round, const std::function<bool(const storage::Path&)>& is_chosen) {
  for (auto& [folder, watch] : watches_) {
    if (watch.branch == no_branch && is_chosen(folder)) watch.round = round;
  }
}

void WatchTable::remove_if(const storage::Path& top, const std::function<bool(const Watch&)>& unwanted) {
  for (auto at = watches_.lower_bound(top); at != watches_.end() && at->first.text().starts_with(top.text());) {
    at = at->second.branch == no_branch && top.contains(at->first) && unwanted(at->second) ? erase(at) : std::next(at);
  }
}

void WatchTable::remove_on(const storage::Path& top, storage::BranchId branch) {
  for (auto at = watches_.lower_bound(top); at != watches_.end() && at->first.text().starts_with(top.text());) {
    at = at->second.branch == branch && top.contains(at->first) ? erase(at) : std::next(at);
  }
}

void WatchTable::mount_changed(const storage::MountChange& change) {
  const storage::Path& top = change.folder;
  // A watch that is dropped and added again at once can end a moment later, and events would be lost.
  if (!change.has_other_files) return renew_from(top);
  for (auto at = watches_.lower_bound(top); at != watches_.end() && at->first.text().starts_with(top.text());) {
    at = top.contains(at->first) ? erase(at, change.gone ? &*change.gone : nullptr) : std::next(at);
  }
  std::erase_if(above_, [&](const auto& each) { return top.contains(each.second.top.folder); });
  for (const std::shared_ptr<Queue>& queue : queues_) {
    std::erase_if(queue->waiting, [&](const Watched& each) { return top.contains(each.folder); });
  }
  if (!change.gone) return;
  const auto queue =
      std::ranges::find_if(queues_, [&](const auto& each) { return each->mount.is_same_as(*change.gone); });
  if (queue == queues_.end()) return;
  const std::size_t abandoned = (*queue)->jobs;
  queues_.erase(queue);
  for (std::size_t job = 0; job < abandoned; ++job) job_ended();
}

std::optional<Watched> WatchTable::ended(int number) {
  above_.erase(number);
  const auto found = by_number_.find(number);
  if (found == by_number_.end()) {
    if (jobs_ > 0) ended_unseen_.insert(number);
    return std::nullopt;
  }
  Watched watched{found->second->first, found->second->second.branch};
  erase(found->second);
  return watched;
}

WatchTable::Watches::value_type* WatchTable::find(int number) {
  const auto found = by_number_.find(number);
  return found == by_number_.end() ? nullptr : &*found->second;
}

WatchTable::Watch* WatchTable::find(const storage::Path& folder, storage::BranchId branch) {
  const auto found = position_of(folder, branch);
  return found == watches_.end() ? nullptr : &found->second;
}

std::vector<Watched> WatchTable::tops_below(int number, std::string_view name) const {
  std::vector<Watched> tops;
  for (auto [at, end] = above_.equal_range(number); at != end; ++at) {
    if (at->second.name == name) tops.push_back(at->second.top);
  }
  return tops;
}

bool WatchTable::is_caught_up() const {
  return std::ranges::all_of(
      queues_, [this](const auto& each) { return each->jobs == 0 || pools_.load(each->mount).stuck > 0; });
}

WatchTable::Watches::iterator WatchTable::position_of(const storage::Path& folder, storage::BranchId branch) {
  for (auto at = watches_.lower_bound(folder); at != watches_.end() && at->first == folder; ++at) {
    if (at->second.branch == branch) return at;
  }
  return watches_.end();
}

void WatchTable::renew_from(const storage::Path& top) {
  std::vector<std::pair<storage::Path, std::uint32_t>> folders;
  for (const auto& [folder, watch] : watches_) {
    if (watch.branch == no_branch && top.contains(folder)) folders.emplace_back(folder, watch.round);
  }
  for (auto& [folder, round] : folders) add(std::move(folder), round);
}

WatchTable::Watch& WatchTable::entry_for(const storage::Path& folder) {
  Watch* known = find(folder);
  return known != nullptr ? *known : watches_.emplace(folder, Watch{})->second;
}

const std::shared_ptr<WatchTable::Queue>& WatchTable::queue_for(const storage::Path& folder) {
  const std::shared_ptr<const storage::Mount> mount = storage_.mount_at(folder);
  const auto found = std::ranges::find_if(queues_, [&](const auto& each) { return each->mount.is_same_as(*mount); });
  return found != queues_.end() ? *found : queues_.emplace_back(std::make_shared<Queue>(Queue{*mount}));
}

void WatchTable::start_jobs(const std::shared_ptr<Queue>& queue) {
  while (queue->jobs < jobs_at_once && !queue->waiting.empty()) {
    std::vector<Watched> wanted;
    for (; wanted.size() < folders_in_a_job && !queue->waiting.empty(); queue->waiting.pop_front()) {
      if (watches_.contains(queue->waiting.front().folder)) wanted.push_back(std::move(queue->waiting.front()));
    }
    // Some pins are kept back for the folders that readers turn out to be in.
    start_job(queue, std::move(wanted), max_pins_ / 4 * 3);
  }
}

void WatchTable::start_job(const std::shared_ptr<Queue>& queue, std::vector<Watched> wanted, std::size_t max_pins) {
  const auto additions = std::make_shared<std::vector<Addition>>();
  for (auto& [folder, branch] : wanted) {
    const bool is_full = branch == Addition::everywhere && watches_.size() >= branch_limit_;
    Addition& addition = additions->emplace_back(Addition{std::move(folder), is_full ? no_branch : branch});
    addition.wants_pin = addition.has_own_watch() && pins_ < max_pins && storage::loses_watches(queue->mount);
    pins_ += addition.wants_pin ? 1 : 0;
  }
  const auto work = [additions, inotify = inotify_, &storage = storage_] {
    for (Addition& each : *additions) each.perform(storage, *inotify);
  };
  const auto record_all = [this, additions, mount = queue->mount] {
    for (Addition& each : *additions) record(std::move(each), mount);
  };
  const auto done = [this, weak = std::weak_ptr(queue), record_all] {
    record_all();
    const std::shared_ptr<Queue> own = weak.lock();
    if (!own) return;
    --own->jobs;
    start_jobs(own);
    job_ended();
  };
  if (!pools_.at(queue->mount, loop::Lane::background).run(work, done)) return record_all();
  ++queue->jobs;
  ++jobs_;
}

void WatchTable::job_ended() {
  if (--jobs_ > 0) return;
  ended_unseen_.clear();
  listeners_.caught_up();
}

void WatchTable::record(Addition addition, const storage::Mount& mount) {
  const storage::Path& folder = addition.folder;
  const int number = addition.number.value_or(-1);
  if (addition.wants_pin && !addition.pin) --pins_;
  const bool is_current = storage_.mount_at(folder)->is_same_as(mount);
  const auto watch = is_current && addition.has_own_watch() ? position_of(folder, no_branch) : watches_.end();
  if (watch != watches_.end() && number >= 0 && !ended_unseen_.contains(number)) {
    if (put_in_force(watch, number, std::move(addition.pin))) listeners_.added(folder);
  } else {
    release(mount, by_number_.contains(number) ? -1 : number, std::move(addition.pin));
    if (watch != watches_.end() && number >= 0) queue_for(folder)->waiting.push_front({folder, addition.branch});
    if (watch != watches_.end() && number < 0 && watch->second.number < 0) erase(watch);
    if (!addition.number && addition.number.error().fault == Fault::overloaded) give_up();
  }
  for (Addition::OnBranch& each : addition.on_branches) record_on_branch(folder, std::move(each), mount);
}

void WatchTable::record_on_branch(const storage::Path& folder, Addition::OnBranch added, const storage::Mount& mount) {
  if (find(folder) == nullptr || !storage_.mount_at(folder)->is_same_as(mount)) {
    return release(mount, by_number_.contains(added.number) ? -1 : added.number, {});
  }
  for (auto& [number, name] : added.above) {
    const Watched top{folder, added.branch};
    if (std::ranges::count(tops_below(number, name), top) == 0) above_.emplace(number, Above{top, std::move(name)});
  }
  if (added.number < 0) return;
  if (ended_unseen_.contains(added.number)) return queue_for(folder)->waiting.push_front({folder, added.branch});
  auto watch = position_of(folder, added.branch);
  if (watch == watches_.end()) watch = watches_.emplace(folder, Watch{.branch = added.branch});
  put_in_force(watch, added.number, {});
  for (const storage::Entry& entry : added.entries) {
    listeners_.found(folder.child(entry.name), entry.type == storage::Type::folder, added.branch);
  }
}

/// False if it was only renewed.
bool WatchTable::put_in_force(Watches::iterator watch, int number, Descriptor pin) {
  // The same number under another name is a folder that was renamed, perhaps by another machine.
  if (const auto renamed = by_number_.find(number); renamed != by_number_.end() && renamed->second != watch) {
    renamed->second->second.number = -1;
    erase(renamed->second);
  }
  const int before = std::exchange(watch->second.number, number);
  by_number_.erase(before);
  by_number_.insert_or_assign(number, watch);
  if (pin) std::swap(pin, watch->second.pin);
  release(*storage_.mount_at(watch->first), before == number ? -1 : before, std::move(pin));
  watch->second.added = Clock::now();
  return before != number;
}

void WatchTable::give_up() {
  for (const std::shared_ptr<Queue>& queue : queues_) queue->waiting.clear();
  remove_if({}, [](const Watch& watch) { return watch.number < 0; });
  listeners_.ran_out();
}

/// `mount` is the one that the watch was added on, if the folder is on another by now.
WatchTable::Watches::iterator WatchTable::erase(Watches::iterator watch, const storage::Mount* mount) {
  const std::shared_ptr<const storage::Mount> current = storage_.mount_at(watch->first);
  const auto end = watch->second.branch == no_branch ? watches_.upper_bound(watch->first) : std::next(watch);
  for (auto at = watch; at != end; ++at) {
    by_number_.erase(at->second.number);
    release(mount != nullptr ? *mount : *current, at->second.number, std::move(at->second.pin));
  }
  return watches_.erase(watch, end);
}

void WatchTable::release(const storage::Mount& mount, int number, Descriptor pin) {
  if (number < 0 && !pin) return;
  if (pin) --pins_;
  auto work = [inotify = inotify_, number, pin = std::move(pin)] {
    if (number >= 0) inotify->remove(number);
  };
  std::ignore = pools_.at(mount, loop::Lane::closing).run(std::move(work), [] {});
}

}  // namespace pagewarm::watch
