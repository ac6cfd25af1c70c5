#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <functional>
#include <memory>
#include <vector>

#include "trace/line.h"

namespace pagewarm::trace {

/// Keeps the latest events in memory, packed into blocks. Quick events have a ring of their own, so that no flood of
/// them pushes out a slow one; those that it lets go are counted in `omitted` lines, so that the slow ones stay as rare
/// as they were. It does no I/O, reads no clock and has no timer. One thread, but any may read a snapshot.
class FlightRecorder {
 public:
  struct Limits {
    std::size_t quick_bytes = 4 << 20, slow_bytes = 2 << 20;
  };

  class Block {
   public:
    static constexpr std::size_t capacity = 64 << 10;

    /// Those from the time `since` on, in the order of their coming.
    void for_each(std::int64_t since, const std::function<void(const Line&)>& visit) const;

   private:
    friend class FlightRecorder;

    std::shared_ptr<char[]> bytes_ = std::make_shared_for_overwrite<char[]>(capacity);  ///< Only ever appended to.
    std::size_t size_ = 0;
    std::int64_t last_t_ = 0;
    Omitted summary_;  ///< What stands for it once it has gone.
  };

  explicit FlightRecorder(Limits limits) : limits_(limits) {}

  /// As a sink of the tracer.
  void take(const Line& line);

  /// Everything that is kept. It shares the recorder's memory, and later events do not change it.
  [[nodiscard]] std::vector<Block> snapshot() const;

 private:
  static Block& append(std::deque<Block>& ring, const Line& line);
  void omit_oldest();
  void forget_oldest();

  const Limits limits_;
  std::deque<Block> quick_, slow_;
  /// Gathered over some seconds, so that a flood fills the slow ring with few of them.
  Line omitted_;
  std::int64_t omitted_since_ = 0;
};

}  // namespace pagewarm::trace
