#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <functional>
#include <list>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "daemon/loop/storage_pools.h"
#include "daemon/watch/addition.h"

namespace pagewarm::watch {

/// A folder of the library, on a union's branch or itself.
struct Watched {
  storage::Path folder;
  storage::BranchId branch = storage::no_branch;

  bool operator==(const Watched&) const = default;
};

/// The folders that have a watch. Adding or removing one goes to the storage, so it is done on that mount's workers,
/// and takes effect a little later. Loop thread only.
///
/// A folder of a union has a further watch on each branch that has it. Those tell which disk a file is on, and see a
/// mover at work. The union's own tells of listings, and of files on a branch that is out of reach.
class WatchTable {
 public:
  struct Watch {
    int number = -1;  ///< None while it is being added.
    Descriptor pin;
    storage::BranchId branch = storage::no_branch;
    std::uint32_t round = 0;  ///< For the caller: when it last chose this folder.
    TimePoint used, added;    ///< `used` is the caller's too.
  };
  /// A folder's own watch comes first, and those on branches last no longer than it.
  using Watches = std::multimap<storage::Path, Watch>;
  struct Listeners {
    std::function<void(const storage::Path&)> added;  ///< Not when a watch is only renewed, nor for one on a branch.
    /// Gets what is in a folder that `add_on` has watched.
    std::function<void(const storage::Path&, bool is_folder, storage::BranchId)> found;
    std::function<void()> ran_out;  ///< The user has no watch left. What was queued is dropped.
    std::function<void()> caught_up;
  };

  WatchTable(loop::StoragePools& pools, storage::SystemStorage& storage,
             std::shared_ptr<const storage::Inotify> inotify, Listeners listeners);

  /// Watches `folder`, or renews its watch, after those that are waiting. One that cannot be watched is dropped.
  void add(storage::Path folder, std::uint32_t round = 0);
  /// The same, ahead of the queue, for a folder that is in use. A renewal leaves a union's branches alone.
  void add_now(const storage::Path& folder, TimePoint now);
  /// A folder that is in the table has appeared on a branch. Touches no other.
  void add_on(const storage::Path& folder, storage::BranchId branch);
  /// Branches get no watch while the table has this many.
  void limit_branches(std::size_t watches) { branch_limit_ = watches; }

  /// Sets the `round` of the folders that `is_chosen` picks.
  void mark_if(std::uint32_t round, const std::function<bool(const storage::Path&)>& is_chosen);
  /// Of `top` and the folders below it, stops watching those whose own watch `unwanted` picks.
  void remove_if(const storage::Path& top, const std::function<bool(const Watch&)>& unwanted);
  /// Stops watching `top` and the folders below it on one branch.
  void remove_on(const storage::Path& top, storage::BranchId branch);
  /// Drops the watches that the change concerns, and waits no longer for the jobs on a mount that has gone. When a
  /// union's branches are first found, its folders keep their watches and gain those on the branches.
  void mount_changed(const storage::MountChange& change);
  /// The kernel has ended a watch. Returns whose it was, if it was in the table.
  std::optional<Watched> ended(int number);

  /// Null for one that is not in the table.
  [[nodiscard]] Watches::value_type* find(int number);
  [[nodiscard]] Watch* find(const storage::Path& folder, storage::BranchId branch = storage::no_branch);
  /// The tops of the library that lie below `name`, in a watched folder above them on a branch.
  [[nodiscard]] std::vector<Watched> tops_below(int number, std::string_view name) const;
  [[nodiscard]] const Watches& all() const { return watches_; }
  /// Without those that are still to be added.
  [[nodiscard]] std::size_t in_force() const { return by_number_.size(); }
  /// Nothing is left to add, but on mounts that do not answer.
  [[nodiscard]] bool is_caught_up() const;

 private:
  struct Queue {
    storage::Mount mount;
    std::deque<Watched> waiting;
    std::size_t jobs = 0;
  };
  struct Above {
    Watched top;
    std::string name;

    bool operator==(const Above&) const = default;
  };

  [[nodiscard]] Watches::iterator position_of(const storage::Path& folder, storage::BranchId branch);
  void renew_from(const storage::Path& top);
  Watch& entry_for(const storage::Path& folder);
  const std::shared_ptr<Queue>& queue_for(const storage::Path& folder);
  void start_jobs(const std::shared_ptr<Queue>& queue);
  void start_job(const std::shared_ptr<Queue>& queue, std::vector<Watched> wanted, std::size_t max_pins);
  void job_ended();
  void record(Addition addition, const storage::Mount& mount);
  void record_on_branch(const storage::Path& folder, Addition::OnBranch added, const storage::Mount& mount);
  bool put_in_force(Watches::iterator watch, int number, Descriptor pin);
  void give_up();
  Watches::iterator erase(Watches::iterator watch, const storage::Mount* mount = nullptr);
  void release(const storage::Mount& mount, int number, Descriptor pin);

  loop::StoragePools& pools_;
  storage::SystemStorage& storage_;
  const std::shared_ptr<const storage::Inotify> inotify_;
  const Listeners listeners_;
  const std::size_t max_pins_;

  Watches watches_;
  std::unordered_map<int, Watches::iterator> by_number_;
  std::multimap<int, Above> above_;
  std::list<std::shared_ptr<Queue>> queues_;
  /// A watch can end before the job that added it has reported back.
  std::unordered_set<int> ended_unseen_;
  std::size_t jobs_ = 0, pins_ = 0, branch_limit_ = 0;
};

}  // namespace pagewarm::watch
