#include "readahead/plan/width.h"

#include <algorithm>

namespace pagewarm::plan {

Duration Width::stall_after() const { return typical_ ? std::max<Duration>(*typical_ * 5 / 2, 50ms) : 150ms; }

void Width::sample(TimePoint started, Duration took, TimePoint now) {
  latest_ = took;
  if (started < changed_at_) return;  // It says nothing about the present width.
  round_.push_back(took);
  if (round_.size() < std::clamp<std::size_t>(value_, 3, 8)) return;

  // The median, so that the odd stalled or cached file moves nothing.
  const auto middle = round_.begin() + (std::ssize(round_) - 1) / 2;
  std::ranges::nth_element(round_, middle);
  const std::size_t before = value_;
  judge_round(*middle);
  if (value_ != before) changed_at_ = now;
  round_.clear();
  was_limiting_ = false;
}

void Width::judge_round(Duration median) {
  typical_ = median;
  // At the narrowest, slowness is the storage's own: that is how a lasting change in it is learnt.
  if (!unqueued_ || median < *unqueued_ || value_ == narrowest) unqueued_ = median;

  const Duration allowed = *unqueued_ * 5 / 4 + 2ms;
  if (median > allowed) {
    is_doubling_ = false;
    value_ = std::max<std::size_t>(narrowest, value_ * allowed / median);
  } else if (was_limiting_) {
    value_ = std::min(widest, value_ + (is_doubling_ ? value_ : 1 + value_ / 4));
  }
}

}  // namespace pagewarm::plan
