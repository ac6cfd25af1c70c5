#pragma once

#include <atomic>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <mutex>
#include <string>
#include <vector>

#include "base/time.h"
#include "trace/events.h"
#include "trace/line.h"

namespace pagewarm::trace {

/// Whole lines, all of one UTC day.
struct Batch {
  std::chrono::sys_days day;
  std::string text;
};

/// The one place where events are emitted. Each goes to every sink, and while the trace is on it also becomes a line of
/// text, which is held until it is taken: by a `Writer`, or by a test. It does no I/O, so it never blocks. Any thread,
/// but sinks are called on the thread that writes. The trace starts off.
class Tracer {
 public:
  struct Options {
    std::size_t queue_bytes = 8 << 20;  ///< Lines past this are dropped and counted.
    std::function<WallTime()> now = wall_now;
  };
  struct Taken {
    std::vector<Batch> batches;  ///< Oldest first.
    std::uint64_t dropped = 0;   ///< Lines that found the queue full.
  };

  Tracer() : Tracer(Options{}) {}
  explicit Tracer(Options options) : options_(std::move(options)) {}

  /// `sink` must last as long as events are written. Call this before any is.
  void add_sink(std::function<void(const Line&)> sink) { sinks_.push_back(std::move(sink)); }

  [[nodiscard]] bool on() const { return on_.load(std::memory_order_relaxed); }
  /// A change writes a `trace` line.
  void set_on(bool on);

  template <class Event>
  void write(const Event& event) {
    write_at(now(), event);
  }

  /// For an event that came from elsewhere: see `append_line`.
  template <class Event>
  void write_at(WallTime time, const Event& event, Text source = {}, FieldSet left_out = {}) {
    const Line line{time.time_since_epoch().count(), source, event, left_out};
    for (const auto& sink : sinks_) sink(line);
    if (!on()) return;
    const std::scoped_lock lock(mutex_);
    if (std::string* text = on() ? room_for_line(time) : nullptr) append_line(*text, time, event, source, left_out);
  }

  [[nodiscard]] WallTime now() const { return options_.now(); }
  [[nodiscard]] WallTime ago(Duration span) const { return now() - std::chrono::floor<WallTime::duration>(span); }

  /// Empties the queue.
  [[nodiscard]] Taken take();
  /// The same, a line at a time, without line ends.
  [[nodiscard]] std::vector<std::string> take_lines();
  /// Gives back what was taken, for its memory: fresh pages would cost more than formatting the lines on them.
  void recycle(std::vector<Batch> spent);
  /// Lines that ever found the queue full.
  [[nodiscard]] std::uint64_t dropped() const { return dropped_; }

 private:
  /// Null, and counted, if the queue is full.
  [[nodiscard]] std::string* room_for_line(WallTime time);

  const Options options_;
  std::vector<std::function<void(const Line&)>> sinks_;
  std::atomic<bool> on_ = false;
  std::atomic<std::uint64_t> dropped_ = 0;
  std::mutex mutex_;
  Taken queue_;
  std::vector<Batch> spare_;
  std::size_t bytes_before_last_batch_ = 0;
};

}  // namespace pagewarm::trace
