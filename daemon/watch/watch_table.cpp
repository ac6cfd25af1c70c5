#include "daemon/watch/watch_table.h"

#include <algorithm>
#include <utility>

#include "trace/measure.h"

namespace pagewarm::watch {
namespace {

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
  Queue& queue = queue_for(folder);
  watches_[folder].round = round;
  queue.waiting.push_back(std::move(folder));
  start_jobs(queue);
}

void WatchTable::add_now(const storage::Path& folder, TimePoint now) {
  Queue& queue = queue_for(folder);
  Watch& watch = watches_[folder];
  watch.used = watch.added = now;
  if (queue.jobs < 4 * jobs_at_once) {
    start_job(queue, {folder}, max_pins_);
  } else if (watch.number < 0) {
    queue.waiting.push_front(folder);
  }
}

void WatchTable::remove_if(const storage::Path& top, const std::function<bool(const Watches::value_type&)>& unwanted) {
  for (auto at = watches_.lower_bound(top); at != watches_.end() && at->first.text().starts_with(top.text());) {
    at = top.contains(at->first) && unwanted(*at) ? erase(at) : std::next(at);
  }
}

std::optional<storage::Path> WatchTable::ended(int number) {
  const auto found = by_number_.find(number);
  if (found == by_number_.end()) {
    if (jobs_ > 0) ended_unseen_.insert(number);
    return std::nullopt;
  }
  storage::Path folder = found->second->first;
  erase(found->second);
  return folder;
}

WatchTable::Watches::value_type* WatchTable::find(int number) {
  const auto found = by_number_.find(number);
  return found == by_number_.end() ? nullptr : &*found->second;
}

WatchTable::Watch* WatchTable::find(const storage::Path& folder) {
  const auto found = watches_.find(folder);
  return found == watches_.end() ? nullptr : &found->second;
}

bool WatchTable::is_caught_up() const {
  return std::ranges::all_of(
      queues_, [](const auto& each) { return each.second.jobs == 0 || each.second.pool->load().stuck > 0; });
}

WatchTable::Queue& WatchTable::queue_for(const storage::Path& folder) {
  Queue& queue = queues_[storage_.mount_of(folder)->point];
  if (queue.pool == nullptr) queue.pool = &pools_.at(folder, loop::Lane::background);
  return queue;
}

void WatchTable::start_jobs(Queue& queue) {
  while (queue.jobs < jobs_at_once && !queue.waiting.empty()) {
    std::vector<storage::Path> folders;
    for (; folders.size() < folders_in_a_job && !queue.waiting.empty(); queue.waiting.pop_front()) {
      if (watches_.contains(queue.waiting.front())) folders.push_back(std::move(queue.waiting.front()));
    }
    // Some pins are kept back for the folders that readers turn out to be in.
    start_job(queue, std::move(folders), max_pins_ / 4 * 3);
  }
}

void WatchTable::start_job(Queue& queue, std::vector<storage::Path> folders, std::size_t max_pins) {
  std::vector<Addition> additions;
  for (storage::Path& folder : folders) {
    const bool wants_pin = pins_ < max_pins && storage::loses_watches(*storage_.mount_of(folder));
    pins_ += wants_pin ? 1 : 0;
    additions.push_back({std::move(folder), wants_pin});
  }
  const auto shared = std::make_shared<std::vector<Addition>>(std::move(additions));
  const auto work = [shared, inotify = inotify_, &storage = storage_] {
    for (Addition& each : *shared) {
      const trace::Scope measured{trace::Category::watch, "add"};
      const std::string location = storage.location_of(each.folder).value_or("");
      if (each.wants_pin) each.pin = storage::pin_folder(location);
      each.number = inotify->add(location);
    }
  };
  const auto record_all = [this, shared] {
    for (Addition& each : *shared) record(std::move(each));
  };
  const auto done = [this, &queue, record_all] {
    record_all();
    --queue.jobs;
    if (--jobs_ == 0) ended_unseen_.clear();
    start_jobs(queue);
    if (jobs_ == 0) listeners_.caught_up();
  };
  if (!queue.pool->run(work, done)) return record_all();
  ++queue.jobs;
  ++jobs_;
}

void WatchTable::record(Addition addition) {
  const int number = addition.number.value_or(-1);
  if (addition.wants_pin && !addition.pin) --pins_;
  const auto watch = watches_.find(addition.folder);
  if (watch != watches_.end() && number >= 0 && !ended_unseen_.contains(number)) {
    return put_in_force(watch, number, std::move(addition.pin));
  }
  release(addition.folder, by_number_.contains(number) ? -1 : number, std::move(addition.pin));
  if (watch == watches_.end()) return;
  if (number >= 0) return queue_for(addition.folder).waiting.push_front(addition.folder);
  if (watch->second.number < 0) erase(watch);
  if (!addition.number && addition.number.error().fault == Fault::overloaded) give_up();
}

void WatchTable::put_in_force(Watches::iterator watch, int number, Descriptor pin) {
  // The same number under another name is a folder that was renamed, perhaps by another machine.
  if (const auto renamed = by_number_.find(number); renamed != by_number_.end() && renamed->second != watch) {
    renamed->second->second.number = -1;
    erase(renamed->second);
  }
  const int before = std::exchange(watch->second.number, number);
  by_number_.erase(before);
  by_number_.insert_or_assign(number, watch);
  if (pin) std::swap(pin, watch->second.pin);
  release(watch->first, before == number ? -1 : before, std::move(pin));
  watch->second.added = Clock::now();
  if (before != number) listeners_.added(watch->first);
}

void WatchTable::give_up() {
  for (auto& [point, queue] : queues_) queue.waiting.clear();
  std::erase_if(watches_, [](const auto& each) { return each.second.number < 0; });
  listeners_.ran_out();
}

WatchTable::Watches::iterator WatchTable::erase(Watches::iterator watch) {
  by_number_.erase(watch->second.number);
  release(watch->first, watch->second.number, std::move(watch->second.pin));
  return watches_.erase(watch);
}

void WatchTable::release(const storage::Path& folder, int number, Descriptor pin) {
  if (number < 0 && !pin) return;
  if (pin) --pins_;
  auto work = [inotify = inotify_, number, pin = std::move(pin)] {
    if (number >= 0) inotify->remove(number);
  };
  std::ignore = pools_.at(folder, loop::Lane::closing).run(std::move(work), [] {});
}

}  // namespace pagewarm::watch
