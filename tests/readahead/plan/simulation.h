#pragma once

#include <deque>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "readahead/plan/engine.h"

namespace pagewarm::plan {

/// A NAS with a page cache in front of it, the engine, and people, all on a made-up clock.
class Simulation final : public Env {
 public:
  enum class Kernel {
    tells_all,
    shows_flags,  ///< To someone who does not own the files.
    tells_nothing,
  };
  struct Knobs {
    Duration seek = 30ms;
    int spindles = 64;
    double mb_per_s = 40;
    Duration standby{}, spin_up = 8s;
    Kernel kernel = Kernel::tells_all;
    std::string type = "nfs";
    bool open_drops_cache = false;
    std::uint64_t budget_mb = 1024, deck_mb = 256;
    std::optional<double> bytes_per_second;
    std::uint64_t memory_page_bytes = 16 << 10;
    bool reads_raise_events = true;
    bool helper_is_stuck = false;  ///< For holds.
  };
  /// How someone reads. A neighbour opens the file for each page, unless it is sliced.
  struct Sitting {
    std::string chapter;
    std::size_t first = 0, count = 1;
    Duration pace = 1s;
    std::string client;  ///< Empty for a neighbour.
  };
  using Waits = std::shared_ptr<std::vector<Duration>>;

  explicit Simulation(const Knobs& chosen);

  /// Chapters are "SERIES/1" and so on, with the extension, which decides their kind.
  void add_series(const std::string& series, int chapters, std::size_t pages, const std::string& extension = "",
                  std::uint64_t page_kb = 600);
  void remove_chapter(const std::string& chapter);
  void stall(const std::string& file, Duration time) { stalls_[file] = time; }

  /// Each starts now, and goes on as time passes. A sitting runs on into the next chapters.
  Waits start(const Sitting& sitting);
  /// The same, and lets time pass until it is over.
  std::vector<Duration> sit(const Sitting& sitting);
  /// Another program reads all of these chapters without a pause, and time passes until it has.
  Duration swallow(const std::vector<std::string>& chapters);
  /// Another program reads the start of each of an archive's entries.
  Duration walk_headers(const std::string& chapter);
  void pass(Duration time);
  /// Drops all that is not held.
  void evict();

  [[nodiscard]] std::uint64_t bytes_ahead(const std::string& below = "") const;
  [[nodiscard]] bool is_cached(const std::string& chapter, std::size_t page) const;
  [[nodiscard]] bool is_cached(const std::string& chapter) const;
  [[nodiscard]] std::vector<const Reader*> readers();
  [[nodiscard]] const Totals& totals() { return engine.scheduler().account.totals(); }
  [[nodiscard]] std::size_t open_files() const { return *open_files_ + watched_.size(); }

  [[nodiscard]] TimePoint now() const override { return now_; }
  void run_by(TimePoint when) override { run_due_ = std::min(run_due_, when); }
  [[nodiscard]] std::shared_ptr<const storage::Mount> mount_of(const storage::Path& path) const override;
  void look_up(const storage::Path& chapter, Done<Result<Lookup>> done) override;
  void find_next(ShapePtr chapter, Done<Result<std::optional<storage::Path>>> done) override;
  void read(ReadJob job, Done<ReadResult> done) override;
  void inspect(const storage::Mount& mount, std::vector<storage::CacheWatch> watches,
               Done<Result<std::vector<storage::CacheReport>>> done) override;
  void hold(const storage::Path& path, FilePtr file, std::vector<storage::Extent> extents,
            Done<Result<HoldPtr>> done) override;
  void state_changed() override {}
  void advise(const std::string& text) override { advice.push_back(text); }

  Knobs knobs;
  std::map<std::string, storage::Mount> mounts;  ///< By series, for those that have their own.
  std::vector<std::string> advice;
  std::size_t operations = 0, lookups = 0, engine_runs = 0;

 private:
  using Then = std::function<void()>;

  struct Block {
    TimePoint cached_from = TimePoint::max();
    bool is_referenced = false, is_mapped = false;
    int holds = 0;
  };
  struct File {
    std::uint64_t size = 0;
    std::vector<Block> blocks;
  };
  class Handle;

  [[nodiscard]] std::span<Block> blocks_of(const std::string& name, storage::Extent extent);
  [[nodiscard]] bool is_cached(const std::string& file, storage::Extent extent) const;
  [[nodiscard]] std::pair<std::string, storage::Extent> page_at(const std::string& chapter, std::size_t page) const;
  [[nodiscard]] std::optional<std::string> chapter_after(const std::string& chapter) const;
  [[nodiscard]] std::shared_ptr<Handle> open(const std::string& file);
  /// Gives when the bytes have arrived, and counts those that had to be fetched.
  TimePoint fetch(Handle& handle, storage::Extent extent, TimePoint from, std::uint64_t* fetched = nullptr);
  void at(TimePoint when, Then then) { events_.emplace(when, std::move(then)); }
  void run_until(const std::function<bool()>& is_done, TimePoint limit = TimePoint::max());
  void turn(const Sitting& sitting, const std::shared_ptr<Handle>& held, const Waits& waits);
  void read_as_neighbour(const std::shared_ptr<Handle>& handle, std::deque<storage::Extent> extents, const Then& then);
  void open_and_read(const std::string& file, std::deque<storage::Extent> extents, const Then& then);

  TimePoint now_ = TimePoint(1000h), run_due_ = TimePoint::max();
  std::map<std::string, File> files_;
  std::map<std::string, ShapePtr> chapters_;
  std::set<std::string> removed_;
  std::map<std::string, Duration> stalls_;
  std::map<std::string, std::uint64_t> bytes_ahead_;
  std::map<std::string, std::weak_ptr<Handle>> our_handles_;
  std::map<std::uint64_t, std::string> watched_;
  std::shared_ptr<std::size_t> open_files_ = std::make_shared<std::size_t>(0);
  std::multiset<TimePoint> spindles_free_;
  TimePoint link_free_, last_read_ = now_, awake_from_;
  std::multimap<TimePoint, Then> events_;

 public:
  trace::Tracer tracer;
  Engine engine{*this, tracer, std::nullopt};
};

[[nodiscard]] Duration sum(std::span<const Duration> waits);
[[nodiscard]] Duration longest(std::span<const Duration> waits);

}  // namespace pagewarm::plan
