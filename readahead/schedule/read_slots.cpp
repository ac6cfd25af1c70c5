#include "readahead/schedule/read_slots.h"

#include <algorithm>

namespace pagewarm::engine {
bool ReadSlots::admits(Lane lane, bool is_urgent, TimePoint now) {
  if (flights_.size() >= fixed_.value_or(max_in_flight) || (!fixed_ && is_silent())) return false;
  const auto holds_a_slot = [&](const Flight& flight) {
    return flight.lane == lane && now - flight.started < limits_[lane].stall_after();
  };
  const auto taken = static_cast<std::size_t>(std::ranges::count_if(flights_, holds_a_slot));
  const std::size_t left =
      std::max<std::size_t>(left_by_demands(lane, now), is_urgent ? slots(lane) / 2 + slots(lane) % 2 : 0);
  if (taken >= left && left > 0) limits_[lane].was_limiting();
  return taken < left;
}

// When every read stalls, the disks are asleep or the share is gone. Piling up more would only delay the reader.
bool ReadSlots::is_silent() const {
  return flights_.size() >= std::max<std::size_t>(12, 2 * slots(head_lane)) && last_answer_ < flights_.front().started;
}

std::size_t ReadSlots::left_by_demands(Lane lane, TimePoint now) const {
  // A wait that gets no bytes for much longer than a page takes is stuck on something that we have no part in.
  const Duration page_time = limits_[head_lane].typical() + 4 * limits_[chunk_lane].typical();
  const Duration patience = page_time == Duration{} ? 400ms : std::clamp<Duration>(page_time * 5 / 2, 100ms, 5s);
  const std::size_t all = slots(lane);
  std::size_t foreseen = 0, unforeseen = 0;
  for (const Demand& demand : demands_) {
    if (now - demand.progressed >= patience || foreseen + unforeseen >= 2 * max_in_flight) break;
    if (lane == chunk_lane || demand.may_seek) ++(demand.is_foreseen ? foreseen : unforeseen);
  }
  // Readers who keep missing leave half, or there would never be room to get ahead of them.
  const std::size_t left = all - (limits_[lane].is_starting() ? 0 : std::min(foreseen, all / 2));
  // Every chunk takes bandwidth from the wait. A seek is in its way only where the disks are few.
  return left - std::min(left, lane == chunk_lane ? unforeseen * all : unforeseen * 2);
}

void ReadSlots::finish(FlightId flight, std::optional<Duration> took, TimePoint now) {
  if (took) limits_[flight->lane].sample(flight->started, *took, now);
  flights_.erase(flight);
  last_answer_ = now;
}

void ReadSlots::note_progress(DemandId demand, bool may_seek, TimePoint now) {
  demand->may_seek = may_seek;
  demand->progressed = now;
  demands_.splice(demands_.begin(), demands_, demand);
}

}  // namespace pagewarm::engine
