#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "daemon/loop/storage_pools.h"
#include "readahead/storage/inotify.h"
#include "readahead/storage/system_storage.h"

namespace pagewarm::watch {

/// The folders that have a watch. Adding or removing one goes to the storage, so it is done on that mount's workers,
/// and takes effect a little later. Loop thread only.
class WatchTable {
 public:
  struct Watch {
    int number = -1;  ///< None while it is being added.
    Descriptor pin;
    std::uint32_t round = 0;  ///< For the caller: when it last chose this folder.
    TimePoint used, added;    ///< `used` is the caller's too.
  };
  using Watches = std::map<storage::Path, Watch>;
  struct Listeners {
    std::function<void(const storage::Path&)> added;  ///< Not when a watch is only renewed.
    std::function<void()> ran_out;                    ///< The user has no watch left. What was queued is dropped.
    std::function<void()> caught_up;
  };

  WatchTable(loop::StoragePools& pools, storage::SystemStorage& storage,
             std::shared_ptr<const storage::Inotify> inotify, Listeners listeners);

  /// Watches `folder`, or renews its watch, after those that are waiting. One that cannot be watched is dropped.
  void add(storage::Path folder, std::uint32_t round = 0);
  /// The same, ahead of the queue, for a folder that is in use.
  void add_now(const storage::Path& folder, TimePoint now);
  /// Of `top` and the folders below it, stops watching those that `unwanted` picks.
  void remove_if(const storage::Path& top, const std::function<bool(const Watches::value_type&)>& unwanted);
  /// The kernel has ended a watch. Returns its folder, if that was in the table.
  std::optional<storage::Path> ended(int number);

  /// Null for one that is not in the table.
  [[nodiscard]] Watches::value_type* find(int number);
  [[nodiscard]] Watch* find(const storage::Path& folder);
  [[nodiscard]] const Watches& all() const { return watches_; }
  /// Without those that are still to be added.
  [[nodiscard]] std::size_t in_force() const { return by_number_.size(); }
  /// Nothing is left to add, but on mounts that do not answer.
  [[nodiscard]] bool is_caught_up() const;

 private:
  struct Addition {
    storage::Path folder;
    bool wants_pin = false;
    Result<int> number = -1;
    Descriptor pin;
  };
  struct Queue {
    loop::WorkerPool* pool = nullptr;
    std::deque<storage::Path> waiting;
    std::size_t jobs = 0;
  };

  Queue& queue_for(const storage::Path& folder);
  void start_jobs(Queue& queue);
  void start_job(Queue& queue, std::vector<storage::Path> folders, std::size_t max_pins);
  void record(Addition addition);
  void put_in_force(Watches::iterator watch, int number, Descriptor pin);
  void give_up();
  Watches::iterator erase(Watches::iterator watch);
  void release(const storage::Path& folder, int number, Descriptor pin);

  loop::StoragePools& pools_;
  storage::SystemStorage& storage_;
  const std::shared_ptr<const storage::Inotify> inotify_;
  const Listeners listeners_;
  const std::size_t max_pins_;

  Watches watches_;
  std::unordered_map<int, Watches::iterator> by_number_;
  std::map<std::string, Queue> queues_;  ///< By mount point.
  /// A watch can end before the job that added it has reported back.
  std::unordered_set<int> ended_unseen_;
  std::size_t jobs_ = 0, pins_ = 0;
};

}  // namespace pagewarm::watch
