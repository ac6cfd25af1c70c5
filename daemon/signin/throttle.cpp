#include "daemon/signin/throttle.h"

#include <algorithm>

namespace pagewarm::signin {

int Throttle::attempts(const std::string& key, TimePoint now) const {
  const auto found = records_.find(key);
  return found == records_.end() || now - found->second.latest > memory ? 0 : found->second.attempts;
}

Duration Throttle::wait(const std::string& key, TimePoint now) const {
  const int doublings = attempts(key, now) - free_attempts_;
  if (doublings < 0) return {};
  const Duration pause = std::min(first_wait * (1 << std::min(doublings, 16)), longest_wait);
  return std::max(records_.at(key).latest + pause - now, Duration{});
}

void Throttle::count(const std::string& key, TimePoint now) {
  const int before = attempts(key, now);
  if (!records_.contains(key)) make_room(now);
  records_[key] = {before + 1, now};
}

void Throttle::refund(const std::string& key) {
  const auto found = records_.find(key);
  if (found != records_.end() && --found->second.attempts == 0) records_.erase(found);
}

/// The key with the fewest attempts goes, so a flood of new keys does not free one that is waiting.
void Throttle::make_room(TimePoint now) {
  if (records_.size() < max_keys) return;
  const auto weight = [now](const auto& entry) {
    return now - entry.second.latest > memory ? 0 : entry.second.attempts;
  };
  records_.erase(std::ranges::min_element(records_, {}, weight));
}

}  // namespace pagewarm::signin
