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

// Where bandwidth is short, a reader's first pages take as long as several fills, and every fill delays them.
Duration Throttle::deference(Step step) const {
  if (step != Step::fill) return courtesy;
  return std::clamp<Duration>(8 * widths_[static_cast<std::size_t>(step)].latest(), courtesy, 5 * courtesy);
}

bool Throttle::is_blank(Step step, TimePoint now) const {
  const TimePoint since = now - deference(step);
  return std::ranges::any_of(waits_,
                             [&](const auto& each) { return each.second.unforeseen && each.second.began > since; });
}

std::size_t Throttle::places(Step step, TimePoint now) const {
  if (is_blank(step, now)) {
    // One place always comes round, or a stream of misses would shut out the very reads that end it.
    const TimePoint last = last_starts_[static_cast<std::size_t>(step)];
    return now - (step == Step::fill ? std::max(last, blank_since_) : last) >= 2 * deference(step) ? 1 : 0;
  }
  const auto waiting = static_cast<std::size_t>(
      std::ranges::count_if(waits_, [&](const auto& each) { return now - each.second.began < courtesy; }));
  // Never under half: readers who keep missing would otherwise leave too little room ever to get ahead of them.
  return std::max<std::size_t>(1, width(step) - std::min(waiting, width(step) - width(step) / 2));
}

void Throttle::wait_began(Id wait, bool unforeseen, TimePoint now) {
  if (unforeseen && !is_blank(Step::fill, now)) blank_since_ = now;
  waits_[wait] = {unforeseen, now};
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
