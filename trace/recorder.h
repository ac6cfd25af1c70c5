#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <tuple>
#include <unordered_map>
#include <variant>
#include <vector>

#include "base/time.h"
#include "trace/distribution.h"
#include "trace/line.h"
#include "trace/measure.h"

namespace pagewarm::trace {

/// What a measure point saw.
struct Span {
  Point point;
  std::optional<Duration> took;  ///< Nothing for an event.
  std::uint64_t count = 1, bytes = 0;
};

struct Marker {
  Point point;
  std::string note;  ///< Only in a user's own mark.
};

/// Figures about the whole process, by name. What could not be measured is left out.
struct Gauges {
  struct Value {
    Name name = "";
    double value = 0;
  };
  std::vector<Value> values;
};

struct Sample {
  std::uint64_t sequence = 0;
  TimePoint at;
  std::variant<Span, Marker, Gauges> what;
};

/// Everything that one point has seen since the last reset, however long ago the ring let go of it.
struct PointTotals {
  Point point;
  std::uint64_t count = 0, bytes = 0;
  Distribution ms;
};

/// The flight recorder: keeps the latest trace events and profiler samples in memory, packed into rings of blocks. What
/// comes in floods has a ring of its own, so quick events push out no slow one, and spans no marker. Quick events that
/// it lets go are counted in `omitted` lines, so that the slow ones stay as rare as they were. It does no I/O and reads
/// no clock. `take` and `snapshot` belong to one thread; the rest, and reading a snapshot, are for any.
class Recorder {
 public:
  struct Limits {
    std::size_t quick_bytes = 4 << 20, slow_bytes = 2 << 20;
  };
  /// How many samples of each kind are kept: at least one.
  struct Sizes {
    std::size_t spans = 4096, markers = 256, gauges = 600;
  };
  struct Page {
    std::vector<Sample> samples;  ///< Oldest first.
    std::uint64_t cursor = 0;     ///< Pass it next time.
    std::uint64_t missed = 0;     ///< Overwritten before they were asked for.
  };

  class Block {
   public:
    static constexpr std::size_t capacity = 64 << 10;

    /// Its events from the time `since` on, in the order of their coming.
    void for_each(std::int64_t since, const std::function<void(const Line&)>& visit) const;

   private:
    friend class Recorder;

    std::shared_ptr<char[]> bytes_ = std::make_shared_for_overwrite<char[]>(capacity);  ///< Only ever appended to.
    std::size_t size_ = 0, records_ = 0;
    std::int64_t last_ = 0;  ///< The highest time of its events, or sequence number of its samples.
    Omitted summary_;        ///< What stands for it once it has gone.
  };

  Recorder() : Recorder(Limits{}) {}
  explicit Recorder(Limits limits) : limits_(limits) { reset({}); }

  /// As a sink of the tracer.
  void take(const Line& line);
  /// Every event that is kept. It shares the recorder's memory, and later events do not change it.
  [[nodiscard]] std::vector<Block> snapshot() const;

  /// A `Span`, a `Marker` or `Gauges`. All share one sequence, so that one cursor covers them.
  template <class What>
  void add(TimePoint at, const What& what);
  /// Forgets the samples and totals. Cursors stay good, and what is forgotten does not count as missed.
  void reset(Sizes sizes);
  /// Up to `limit` samples that no earlier page held. Start with 0. A cursor from the future starts again.
  [[nodiscard]] Page since(std::uint64_t cursor, std::size_t limit) const;
  /// A cursor past every sample so far.
  [[nodiscard]] std::uint64_t cursor() const;
  [[nodiscard]] std::vector<PointTotals> totals() const;

 private:
  using Ring = std::deque<Block>;
  template <class What>
  struct SampleRing {
    Ring blocks;
    std::size_t records = 0, kept = 0;  ///< Blocks go whole, so there may be more records than are shown.
  };

  static Block& append(Ring& ring, std::int64_t key, const auto&... parts);
  static Block& append(Ring& ring, const Line& line);
  template <class What>
  static void collect(const SampleRing<What>& ring, std::uint64_t from, std::size_t limit, std::vector<Sample>& out);
  void omit_oldest();
  void forget_oldest();

  const Limits limits_;
  Ring quick_, slow_;
  Line omitted_;  ///< Gathered over some seconds, so that a flood fills the slow ring with few of them.
  std::int64_t omitted_since_ = 0;

  mutable std::mutex mutex_;
  std::tuple<SampleRing<Span>, SampleRing<Marker>, SampleRing<Gauges>> samples_;
  std::unordered_map<std::uint64_t, PointTotals> totals_;
  std::uint64_t first_ = 0, next_ = 0;  ///< The sequence since the last reset.
};

}  // namespace pagewarm::trace
