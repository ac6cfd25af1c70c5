#pragma once

#include <map>
#include <optional>
#include <string>

#include "daemon/warm/trial.h"
#include "readahead/plan/ledger.h"
#include "readahead/storage/storage.h"

namespace pagewarm::warm {

/// What warming is worth on each mount. Where it cannot help, this says so once. Loop thread only.
class Mounts {
 public:
  struct Known {
    plan::MountId id = 0;
    storage::Mount mount;
    Helps helps = Helps::everyone;  ///< Until shown otherwise.
    int trials_left = 0;
    bool is_on_trial = false;
  };

  explicit Mounts(const storage::Storage& storage) : storage_(storage) {}

  [[nodiscard]] const Known& at(const storage::Path& path) { return find(path); }

  /// True if the caller should now `try_warming` on this mount, and then call `end_trial`.
  [[nodiscard]] bool begin_trial(const storage::Path& path);
  void end_trial(const storage::Path& path, std::optional<Helps> found);

 private:
  Known& find(const storage::Path& path);

  const storage::Storage& storage_;
  std::map<std::string, Known> by_point_;
  plan::MountId last_id_ = 0;
};

}  // namespace pagewarm::warm
