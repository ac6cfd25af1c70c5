#pragma once

#include <functional>
#include <optional>
#include <random>
#include <string>

#include "base/time.h"
#include "daemon/loop/worker_pool.h"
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
    /// Says that the path's mount is being read, and gives how long it had been unused.
    std::function<Duration(const storage::Path&)> note_io;
  };

  StorageProbe(loop::Loop& loop, storage::Storage& storage, library::Library& library, trace::Tracer& tracer,
               Options options);

  void start();
  void stop();

 private:
  void due();
  void pick(int tries_left);
  void read(library::Sample page, Duration picking);
  [[nodiscard]] loop::Deadline deadline();

  storage::Storage& storage_;
  library::Library& library_;
  trace::Tracer& tracer_;
  const Options options_;
  std::mt19937_64 random_{std::random_device{}()};
  bool is_under_way_ = false;
  std::optional<std::string> overdue_;  ///< Why, while the probe that is under way has missed its deadline.
  loop::WorkerPool worker_;             ///< Its own, so that no wait behind a scan is taken for the storage's.
  loop::Timer timer_;
};

}  // namespace pagewarm::monitor
