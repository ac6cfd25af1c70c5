#pragma once

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <cstdint>
#include <functional>
#include <mutex>
#include <optional>
#include <span>
#include <string>
#include <thread>

#include "base/result.h"
#include "base/time.h"
#include "trace/folder.h"
#include "trace/tracer.h"

namespace pagewarm::trace {

/// The thread that follows the flag file, moves a tracer's lines to the day's file, and removes old files. If the
/// disk hangs, only this thread waits: the tracer's queue fills, and lines are counted instead. Any thread.
class Writer {
 public:
  struct Options {
    std::string folder;
    bool forced = false;  ///< On, whatever the flag file says.
    int days = 14;        ///< Files of more than this many days ago are removed.
    std::uint64_t day_bytes = 256 << 20;
    std::function<void()> switched = [] {};  ///< Called, on any thread, after the trace has started or stopped.
  };

  /// Looks for the flag file before it returns, so that a trace that was left on misses nothing. That may block.
  Writer(Tracer& tracer, Options options);
  Writer(const Writer&) = delete;
  /// Writes what is queued, however long that takes.
  ~Writer();

  /// Creates or removes the flag file, and switches the tracer before it returns. May block.
  Result<> set_flag(bool present);

  /// Waits until all lines so far are written or dropped. False if that takes longer than `limit`.
  bool flush(Duration limit);

  [[nodiscard]] const Options& options() const { return options_; }
  [[nodiscard]] std::uint64_t written() const { return written_; }
  [[nodiscard]] std::uint64_t dropped() const { return tracer_.dropped() + refused_; }

 private:
  void run();
  void remove_old_files();
  void follow_flag();
  void write_queue();
  void write_day(std::span<const Batch> batches);
  void report_health(const Folder::Appended& appended);
  void notice_rotation(std::chrono::sys_days day, const Folder::Appended& appended);
  void write_drop_line(std::uint64_t& lines, Text why);

  Tracer& tracer_;
  const Options options_;
  const Folder folder_;
  std::atomic<std::uint64_t> written_ = 0, refused_ = 0;
  std::mutex flag_mutex_;  ///< Keeps an old look at the flag file from undoing a newer one.

  // The thread's own.
  std::uint64_t lost_to_queue_ = 0, lost_to_errors_ = 0;  ///< No `drop` line counts these yet.
  bool is_failing_ = false;
  std::optional<TimePoint> last_failure_;  ///< Of a trouble whose end has not been logged.
  std::uint64_t bytes_since_failure_ = 0;
  std::optional<std::chrono::sys_days> full_day_, last_day_, tidied_day_;
  std::uint64_t last_size_ = 0;  ///< Of the file of `last_day_`.

  std::mutex mutex_;
  std::condition_variable changed_;
  std::uint64_t flushes_asked_ = 0, flushes_done_ = 0;
  bool is_stopping_ = false;
  std::thread thread_;
};

}  // namespace pagewarm::trace
