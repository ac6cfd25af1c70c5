#pragma once

#include <deque>
#include <map>
#include <string>
#include <vector>

#include "readahead/engine/engine.h"
#include "tests/support/simulation/shelf.h"

namespace pagewarm::simulation {

/// The engine's world on a made-up clock: a NAS, a library on it, and the kernel that reports what other programs do.
class Machine : private trace::Tracer, public engine::Env {
 public:
  enum class Kernel {
    tells_all,
    shows_flags,  ///< To someone who does not own the files, and on ZFS.
    tells_nothing,
  };
  struct Knobs {
    Nas::Knobs nas;
    Kernel kernel = Kernel::tells_all;
    std::string type = "nfs";
    std::uint64_t budget_mb = 1024, deck_mb = 256;
    std::optional<double> bytes_per_second;
    engine::Policy policy;
  };
  enum class Event { opened, read, closed, listed };
  using Then = std::function<void()>;

  explicit Machine(const Knobs& chosen);
  ~Machine() override;

  void at(TimePoint when, Then then) { events_.emplace(when, std::move(then)); }
  void run_until(const std::function<bool()>& is_done, TimePoint limit = TimePoint::max());
  void pass(Duration time);
  /// What inotify would: events reach the engine in batches, in which a repeated one is merged.
  void raise(Event event, const std::string& path);
  /// The engine starts afresh with the places that it had, and nothing is cached.
  void reboot();
  /// Something new is mounted at that point.
  void remount(const std::string& point);
  /// Our open file, if we have that one open.
  [[nodiscard]] Nas::Cursor* cursor_of(const std::string& file);

  [[nodiscard]] TimePoint now() const override { return now_; }
  void run_by(TimePoint when) override { run_due_ = std::min(run_due_, when); }
  [[nodiscard]] std::shared_ptr<const storage::Mount> mount_of(const storage::Path& path) const override;
  void look_up(const storage::Path& chapter, bool rehearses, Done<engine::Lookup> done) override;
  void find_next(engine::ShapePtr chapter, Done<std::optional<storage::Path>> done) override;
  void read(engine::ReadJob job, Done<engine::ReadResult> done) override;
  [[nodiscard]] std::shared_ptr<engine::Hold> new_hold(const storage::Path& path) override;
  [[nodiscard]] std::shared_ptr<engine::Hold> hold_soon(const storage::Path& path, engine::FilePtr file, Extent extent,
                                                        std::function<void()> tried) override;
  void inspect(const storage::Mount& mount, std::vector<storage::CacheWatch> watches,
               Done<std::vector<storage::CacheReport>> done) override;
  void with_files(const storage::Path& path, storage::Storage::IsAwake is_awake,
                  std::function<Result<>(engine::Files&)> work, Done<void> done) override;
  void totals_changed() override {}
  void place_changed(std::uint64_t /*id*/) override {}
  void advise(const std::string& text) override { advice.push_back(text); }

  [[nodiscard]] std::size_t open_files() const { return open_files_ + watched_.size(); }

  Knobs knobs;
  Nas nas;
  Shelf shelf{nas};
  std::vector<std::string> advice;
  std::size_t lookups = 0, plans = 0, engine_runs = 0;
  bool helper_is_stuck = false;  ///< For holds.
  bool planning_hangs = false;
  std::size_t descriptors_for_a_hold = 1;

 private:
  class OpenFile;
  struct BlockHold;

  [[nodiscard]] std::shared_ptr<OpenFile> open(const std::string& file);
  void start_engine();
  void deliver_events();
  void read_each(std::deque<engine::ReadJob> jobs, const Then& then);

  TimePoint now_ = TimePoint(1000h), run_due_ = TimePoint::max();
  std::size_t open_files_ = 0;
  std::map<std::string, std::int64_t> mount_ids_;
  std::map<std::string, std::weak_ptr<OpenFile>> our_files_;
  std::map<std::uint64_t, std::string> watched_;
  std::vector<std::pair<Event, std::string>> inotify_;
  bool is_delivery_due_ = false;
  std::multimap<TimePoint, Then> events_;

 public:
  std::optional<engine::Engine> engine;
};

}  // namespace pagewarm::simulation
