#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>

#include "daemon/loop/handles.h"
#include "daemon/loop/storage_pools.h"
#include "readahead/library/library.h"
#include "readahead/plan/env.h"
#include "readahead/storage/inotify.h"
#include "readahead/storage/system_storage.h"

namespace pagewarm::warm {

/// The engine's world as the daemon has it: a timer on the loop, each mount's workers, and a helper process for each
/// mount that needs one. Loop thread only.
class Workers final : public plan::Env {
 public:
  struct Listeners {
    std::function<void()> run, state_changed;
    std::function<void(const storage::Path& chapter)> looking_up;
  };

  Workers(loop::Loop& loop, loop::StoragePools& pools, storage::SystemStorage& storage, library::Library& library,
          Listeners listeners);

  [[nodiscard]] TimePoint now() const override { return Clock::now(); }
  void run_by(TimePoint when) override;
  [[nodiscard]] std::shared_ptr<const storage::Mount> mount_of(const storage::Path& path) const override {
    return storage_.mount_of(path);
  }

  void look_up(const storage::Path& chapter, Done<Result<plan::Lookup>> done) override;
  void find_next(plan::ShapePtr chapter, Done<Result<std::optional<storage::Path>>> done) override;
  void read(plan::ReadJob job, Done<plan::ReadResult> done) override;
  void inspect(const storage::Mount& mount, std::vector<storage::CacheWatch> watches,
               Done<Result<std::vector<storage::CacheReport>>> done) override;
  void hold(const storage::Path& path, plan::FilePtr file, std::vector<storage::Extent> extents,
            Done<Result<plan::HoldPtr>> done) override;
  void state_changed() override { listeners_.state_changed(); }
  void advise(const std::string& advice) override;

  /// Ends the helper processes. Blocks for a moment.
  void stop();

 private:
  struct Helper {
    Helper(loop::Loop& loop, std::function<void()> idled);

    storage::InodePins pins;
    loop::WorkerPool worker;
    std::shared_ptr<storage::CacheHelper> process;
    loop::Timer idle;
  };

  [[nodiscard]] Helper& helper_for(const std::string& point);
  /// Calls `done` with `refused` if the pool is full.
  template <class Work, class Value>
  void run(loop::WorkerPool& pool, Work work, const Done<Value>& done, const Value& refused);

  loop::Loop& loop_;
  loop::StoragePools& pools_;
  storage::SystemStorage& storage_;
  library::Library& library_;
  const Listeners listeners_;
  std::map<std::string, Helper> helpers_;  ///< By mount point.
  loop::Timer timer_;
  TimePoint due_ = TimePoint::max();
};

}  // namespace pagewarm::warm
