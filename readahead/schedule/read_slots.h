#pragma once

#include <array>
#include <cstddef>
#include <list>
#include <optional>

#include "base/time.h"
#include "readahead/schedule/concurrency_limit.h"

namespace pagewarm::engine {

/// A page is warmed in two kinds of read, because its two costs have different limits.
enum Lane : std::size_t {
  head_lane,   ///< Opens a file and reads its first bytes. Costs a seek, or a stall, and next to no bandwidth.
  chunk_lane,  ///< Reads on. Costs bandwidth.
  lane_count,
};

/// Says when one mount can take another read. Each lane has as many slots as the storage serves without queueing, and a
/// read that someone waits for takes its share of them first, for as long as it is getting bytes or may be about to.
class ReadSlots {
 public:
  static constexpr std::size_t max_in_flight = 40;

  struct Flight {
    Lane lane;
    TimePoint started;
  };
  struct Demand {
    bool is_foreseen;  ///< It is a known reader's next page, which read-ahead is merely late for.
    TimePoint progressed;
    bool may_seek = true;
  };
  using FlightId = std::list<Flight>::iterator;
  using DemandId = std::list<Demand>::iterator;

  /// `fixed` replaces the adaptive limits with a plain one on all reads.
  explicit ReadSlots(std::optional<std::size_t> fixed) : fixed_(fixed) {}

  /// An urgent read will soon be waited for itself, so those have half the slots whoever else waits.
  [[nodiscard]] bool admits(Lane lane, bool is_urgent, TimePoint now);
  /// For a read that cannot wait for a slot. A fixed limit makes no exception.
  [[nodiscard]] bool admits_a_rush() const { return !fixed_ && flights_.size() < max_in_flight; }
  [[nodiscard]] FlightId start(Lane lane, TimePoint now) { return flights_.insert(flights_.end(), {lane, now}); }
  /// `took` is given for a read that says something about the storage's speed.
  void finish(FlightId flight, std::optional<Duration> took, TimePoint now);

  [[nodiscard]] DemandId begin_demand_read(const Demand& demand) { return demands_.insert(demands_.begin(), demand); }
  void note_progress(DemandId demand, bool may_seek, TimePoint now);
  void end_demand_read(DemandId demand) { demands_.erase(demand); }
  [[nodiscard]] std::size_t demands() const { return demands_.size(); }

  [[nodiscard]] const ConcurrencyLimit& limit(Lane lane) const { return limits_[lane]; }
  [[nodiscard]] std::size_t slots(Lane lane) const { return fixed_.value_or(limits_[lane].value()); }
  [[nodiscard]] std::size_t in_flight() const { return flights_.size(); }

 private:
  [[nodiscard]] bool is_silent() const;
  [[nodiscard]] std::size_t left_by_demands(Lane lane, TimePoint now) const;

  std::optional<std::size_t> fixed_;
  std::array<ConcurrencyLimit, lane_count> limits_{ConcurrencyLimit(3), ConcurrencyLimit(2)};
  std::list<Flight> flights_;  ///< The oldest first.
  std::list<Demand> demands_;  ///< The latest to make progress first.
  TimePoint last_answer_;
};

}  // namespace pagewarm::engine
