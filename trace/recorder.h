#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <mutex>
#include <optional>
#include <string>
#include <utility>
#include <variant>
#include <vector>

#include "base/time.h"
#include "trace/histogram.h"
#include "trace/measure.h"

namespace pagewarm::trace {

/// The newest `capacity` items. All its memory is taken at the start.
template <class Item>
class Ring {
 public:
  explicit Ring(std::size_t capacity) : capacity_(std::max<std::size_t>(capacity, 1)) { items_.reserve(capacity_); }

  void push(Item item) {
    if (items_.size() < capacity_) {
      items_.push_back(std::move(item));
      return;
    }
    items_[oldest_] = std::move(item);
    if (++oldest_ == capacity_) oldest_ = 0;
  }

  [[nodiscard]] std::size_t size() const { return items_.size(); }
  /// 0 is the oldest.
  [[nodiscard]] const Item& operator[](std::size_t index) const { return items_[(oldest_ + index) % capacity_]; }

 private:
  std::size_t capacity_;
  std::size_t oldest_ = 0;
  std::vector<Item> items_;
};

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
  std::vector<std::pair<Name, double>> values;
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
  Histogram durations;
};

/// Keeps the newest samples, and each point's totals. Each kind of sample has its own ring, so that a flood of spans
/// pushes out no marker; all share one sequence, so that one cursor covers them. Any thread.
class Recorder {
 public:
  struct Sizes {
    std::size_t spans = 4096, markers = 256, gauges = 600;
  };
  struct Page {
    std::vector<Sample> samples;  ///< Oldest first.
    std::uint64_t cursor = 0;     ///< Pass it next time.
    std::uint64_t missed = 0;     ///< Overwritten before they were asked for.
  };
  /// Points past this many have samples, but no totals.
  static constexpr std::size_t max_points = 128;

  Recorder();

  /// Never allocates.
  void add(TimePoint at, const Span& span);
  void add(TimePoint at, Marker marker);
  void add(TimePoint at, Gauges gauges);

  /// Forgets everything. Cursors stay good, and what is forgotten does not count as missed.
  void reset(Sizes sizes);

  /// Up to `limit` samples that no earlier page held. Start with 0. A cursor from the future starts again.
  [[nodiscard]] Page since(std::uint64_t cursor, std::size_t limit) const;
  /// A cursor past every sample so far.
  [[nodiscard]] std::uint64_t cursor() const;
  [[nodiscard]] std::vector<PointTotals> totals() const;

 private:
  template <class What>
  struct Entry {
    std::uint64_t sequence;
    TimePoint at;
    What what;
  };
  struct Contents {
    explicit Contents(Sizes sizes);

    Ring<Entry<Span>> spans;
    Ring<Entry<Marker>> markers;
    Ring<Entry<Gauges>> gauges;
    std::vector<PointTotals> totals;
    std::array<std::uint8_t, 2 * max_points> slots{};  ///< A hash table of indexes into `totals`, from 1.
  };

  [[nodiscard]] PointTotals* totals_of(const Point& point);

  mutable std::mutex mutex_;
  Contents contents_;
  std::uint64_t first_ = 0, next_ = 0;  ///< The sequence since the last reset.
};

}  // namespace pagewarm::trace
