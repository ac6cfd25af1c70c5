#include "daemon/monitor/rate_limit.h"

#include <algorithm>
#include <cmath>

namespace pagewarm::monitor {

double RateLimit::tokens_in(TimePoint full_at, Rate rate, TimePoint now) {
  return rate.burst - to_seconds(std::max(full_at, now) - now) * rate.per_second;
}

void RateLimit::drain(TimePoint& full_at, Rate rate, std::size_t tokens, TimePoint now) {
  full_at = std::max(full_at, now) + from_seconds(static_cast<double>(tokens) / rate.per_second);
}

std::size_t RateLimit::allowance(const std::string& sender, TimePoint now) const {
  const auto found = senders_.find(sender);
  const double own = found == senders_.end() ? each_.burst : tokens_in(found->second, each_, now);
  return std::lround(std::max(std::min(own, tokens_in(everyone_, all_, now)), 0.0));
}

void RateLimit::spend(const std::string& sender, std::size_t tokens, TimePoint now) {
  drain(everyone_, all_, tokens, now);
  drain(senders_[sender], each_, tokens, now);
  if (senders_.size() <= max_senders) return;
  // Forgetting a sender fills its bucket, so the one that is nearest to full goes.
  senders_.erase(std::ranges::min_element(senders_, {}, [](const auto& entry) { return entry.second; }));
}

}  // namespace pagewarm::monitor
