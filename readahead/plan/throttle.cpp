#include "readahead/plan/throttle.h"

#include <algorithm>

namespace pagewarm::plan {

bool Throttle::admits(Step step, TimePoint now) {
  if (flights_.size() >= fixed_.value_or(most_in_flight) || (!fixed_ && is_silent())) return false;

  Width& width = widths_[static_cast<std::size_t>(step)];
  const auto holds_a_place = [&](const auto& each) {
    return each.second.step == step && now - each.second.started < width.stall_after();
  };
  if (static_cast<std::size_t>(std::ranges::count_if(flights_, holds_a_place)) < places(step, now)) return true;
  width.was_limiting();
  return false;
}

// When every read stalls, the disks are asleep or the share is gone. Piling up more would only delay the reader.
bool Throttle::is_silent() const {
  return flights_.size() >= std::max<std::size_t>(12, 2 * width(Step::touch)) &&
         last_answer_ < flights_.begin()->second.started;
}

std::size_t Throttle::places(Step step, TimePoint now) const {
  std::size_t waiting = 0;
  bool blank = false;
  for (const auto& [id, wait] : waits_) {
    if (now - wait.began >= courtesy) continue;
    ++waiting;
    blank = blank || wait.unforeseen;
  }
  // One place always comes round, or a stream of misses would shut out the very reads that end it.
  if (blank) return now - last_starts_[static_cast<std::size_t>(step)] >= 2 * courtesy ? 1 : 0;
  return width(step) > waiting ? width(step) - waiting : 1;
}

void Throttle::started(Id read, Step step, TimePoint now) {
  flights_[read] = {step, now};
  last_starts_[static_cast<std::size_t>(step)] = now;
}

void Throttle::finished(Id read, std::optional<Duration> took, TimePoint now) {
  const Flight flight = flights_.extract(read).mapped();
  last_answer_ = now;
  if (took) widths_[static_cast<std::size_t>(flight.step)].sample(flight.started, *took, now);
}

std::size_t Throttle::width(Step step) const {
  return fixed_.value_or(widths_[static_cast<std::size_t>(step)].value());
}

}  // namespace pagewarm::plan
