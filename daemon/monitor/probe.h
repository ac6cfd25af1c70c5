#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <random>

#include "base/time.h"
#include "daemon/loop/handles.h"
#include "daemon/loop/storage_pools.h"
#include "daemon/monitor/buckets.h"
#include "readahead/library/library.h"
#include "trace/tracer.h"

namespace pagewarm::monitor {

/// Now and then reads one random page that nobody is near, cold, and writes a `nas` line. That shows what the storage
/// itself takes, which requests cannot once read-ahead hides it. Loop thread only.
class StorageProbe {
 public:
  struct Options {
    Duration interval = 60s;  ///< Zero is never.
    Duration timeout = 60s;   ///< A probe that takes longer is written as an error, once an interval.
    std::function<bool(const storage::Path&)> is_near_a_reader;
  };
  struct Totals {
    Buckets times;
    std::uint64_t errors = 0;
  };

  StorageProbe(loop::Loop& loop, loop::StoragePools& pools, storage::Storage& storage, library::Library& library,
               trace::Tracer& tracer, Options options);

  void start();
  void stop();

  [[nodiscard]] const Totals& totals() const { return totals_; }

 private:
  void due();
  void pick(int tries_left);
  void read(library::Sample page, Duration picking);
  void write_error(std::string_view why, std::optional<double> idle_s = {});

  loop::StoragePools& pools_;
  storage::Storage& storage_;
  library::Library& library_;
  trace::Tracer& tracer_;
  const Options options_;
  std::mt19937_64 random_{std::random_device{}()};
  std::optional<TimePoint> under_way_since_;
  Totals totals_;
  loop::WorkerPool worker_;  ///< Its own, so that no wait behind a scan is taken for the storage's.
  loop::Timer timer_;
};

}  // namespace pagewarm::monitor
