#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>

#include "daemon/loop/handles.h"
#include "daemon/loop/storage_pools.h"
#include "readahead/library/library.h"
#include "readahead/schedule/env.h"
#include "readahead/storage/inotify.h"
#include "readahead/storage/system_storage.h"

namespace pagewarm::warm {

/// The engine's world as the daemon has it: a timer on the loop, each mount's workers, and a helper process for each
/// mount that needs one. Loop thread only.
class Workers final : public engine::Env {
 public:
  struct Listeners {
    std::function<void()> run, totals_changed;
    std::function<void(std::uint64_t id)> place_changed;
    std::function<void(const storage::Path& chapter)> looking_up;
    std::function<void(engine::ReadJob, Done<engine::ReadResult>)> read_when_idle;
  };

  Workers(loop::Loop& loop, loop::StoragePools& pools, storage::SystemStorage& storage, library::Library& library,
          trace::Tracer& shared_tracer, Listeners listeners);

  [[nodiscard]] TimePoint now() const override { return Clock::now(); }
  void run_by(TimePoint when) override;
  [[nodiscard]] std::shared_ptr<const storage::Mount> mount_of(const storage::Path& path) const override {
    return storage_.mount_of(path);
  }

  void look_up(const storage::Path& chapter, bool rehearses, Done<engine::Lookup> done) override;
  void find_next(engine::ShapePtr chapter, Done<std::optional<storage::Path>> done) override;
  void read(engine::ReadJob job, Done<engine::ReadResult> done) override;
  [[nodiscard]] std::shared_ptr<engine::Hold> new_hold(const storage::Path& path) override;
  [[nodiscard]] std::shared_ptr<engine::Hold> hold_soon(const storage::Path& path, engine::FilePtr file,
                                                        storage::Extent extent, std::function<void()> tried) override;
  void inspect(const storage::Mount& mount, std::vector<storage::CacheWatch> watches,
               Done<std::vector<storage::CacheReport>> done) override;
  void with_files(const storage::Path& path, storage::Storage::IsAwake is_awake,
                  std::function<Result<>(engine::Files&)> work, Done<void> done) override;
  void totals_changed() override { listeners_.totals_changed(); }
  void place_changed(std::uint64_t id) override { listeners_.place_changed(id); }
  void advise(const std::string& advice) override;

  /// Ends the helper processes. Blocks for a moment.
  void stop();

 private:
  struct Helper {
    Helper(loop::Loop& loop, std::function<void()> idled);

    storage::InodePins pins;
    loop::WorkerPool worker, holder;
    std::shared_ptr<storage::CacheHelper> process;
    bool has_mappings = false;
    loop::Timer idle;
  };

  [[nodiscard]] Helper& helper_for(const storage::Mount& mount);
  template <class Work, class Value>
  void run(loop::WorkerPool& pool, Work work, const Done<Value>& done);

  loop::Loop& loop_;
  loop::StoragePools& pools_;
  storage::SystemStorage& storage_;
  library::Library& library_;
  const Listeners listeners_;
  std::map<std::tuple<std::string, std::string, std::int64_t>, Helper> helpers_;  ///< By point, device and id.
  loop::Timer timer_;
  TimePoint due_ = TimePoint::max();
};

}  // namespace pagewarm::warm
