#pragma once

#include <limits>
#include <string>
#include <utility>
#include <vector>

#include "readahead/storage/inotify.h"
#include "readahead/storage/system_storage.h"

namespace pagewarm::watch {

/// The watches that a worker is to add for one folder, and then what came of that.
struct Addition {
  static constexpr storage::BranchId everywhere = std::numeric_limits<storage::BranchId>::max();

  struct OnBranch {
    storage::BranchId branch = storage::no_branch;
    int number = -1;
    std::vector<storage::Entry> entries;  ///< Only where this one branch was asked for.
    /// For the library's top, which a branch can gain and lose: the watch on each folder above, and the name in that.
    std::vector<std::pair<int, std::string>> above;
  };

  storage::Path folder;
  storage::BranchId branch = everywhere;  ///< Or on one branch alone, or with `no_branch` on none.
  bool wants_pin = false;

  Result<int> number = -1;
  Descriptor pin;
  std::vector<OnBranch> on_branches;

  [[nodiscard]] bool has_own_watch() const { return branch == everywhere || branch == storage::no_branch; }
  /// Blocks.
  void perform(const storage::SystemStorage& storage, const storage::Inotify& inotify);
};

}  // namespace pagewarm::watch
