#pragma once

#include <cstdint>
#include <deque>
#include <functional>
#include <optional>
#include <vector>

#include "trace/verdict/findings.h"
#include "trace/verdict/idle_tracker.h"
#include "trace/verdict/recent_activity.h"
#include "trace/verdict/record.h"

namespace pagewarm::verdict {

/// Takes one origin's records in the order of start, and sets each load beside what happened around it. A load waits
/// in a bounded window until its browser's timing and its surroundings have had time to arrive.
class Correlator {
 public:
  /// `settled` is told of each page load and each sample.
  Correlator(float slow_ms, std::function<void(const Load&)> settled);

  void add(const Record& record);
  [[nodiscard]] Findings finish();

 private:
  struct Waiting {
    Record record;
    IdleBefore idle;
    std::optional<BrowserTiming> browser;
    std::uint64_t same_hash = 0;  ///< The number of the next page in its chain.
  };

  void take(const Record& record, const Read& read);
  void take(const Record& record, const BrowserTiming& timing);
  void take(const Record& record, const Opened& opened);
  void take(const Record& record, const Scanning& scan);
  void take(const Record& record, const Lag& lag);
  void take(const Record& record, const TraceStarted& started);
  void take(const Record& record, const Pace& pace);
  void take(const Record& record, const Omitted& omitted);
  void take(const Record& record, const HiddenWakeUp& wake_up);
  void note_outcome(const Record& record, const Read& read);
  void take_over_wake_up(Waiting& reader);
  void take_sample(Waiting& sample);

  void settle_oldest();
  [[nodiscard]] Load load_of(const Waiting& waiting) const;
  void settle_sample(Waiting sample);
  void settle_page(const Waiting& page);
  void look_behind_proxy(const Record& request, Load& load);

  float slow_ms_;
  std::function<void(const Load&)> settled_;
  IdleTracker idle_tracker_;
  RecentActivity activity_;
  std::deque<Waiting> window_;
  std::uint64_t oldest_ = 1;                   ///< Everything that enters the window gets the next number.
  std::vector<std::uint64_t> latest_by_hash_;  ///< Chains of the pages that have no timing yet, the latest first.
  float usual_file_ms_ = 0;  ///< To read one file while the disks are awake. It falls at once, and rises slowly.
  std::optional<std::int64_t> last_sluggish_;  ///< When a first read last took well over a seek.
  /// Until then, a service's reads are part of a load through the proxy. One wait must not count as two.
  std::int64_t counted_until_ = 0;
  Findings findings_;
};

}  // namespace pagewarm::verdict
