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

// Then the slowness is the storage's own. That is how a lasting change in it is learnt, and a lucky round forgotten.
bool Width::narrowing_is_vain(Duration median) const {
  if (value_ == narrowest) return true;
  if (!narrowed_from_ || !was_limiting_) return false;
  return value_ <= narrowed_from_->width * 3 / 4 && median >= narrowed_from_->median * 19 / 20;
}

void Width::judge_round(Duration median) {
  typical_ = median;
  if (!unqueued_ || median < *unqueued_ || narrowing_is_vain(median)) unqueued_ = median;

  const Duration allowed = *unqueued_ * 5 / 4 + 2ms;
  if (median > allowed) {
    is_doubling_ = false;
    if (!narrowed_from_) narrowed_from_ = {value_, median};
    value_ = std::max<std::size_t>(narrowest, value_ * allowed / median);
    return;
  }
  narrowed_from_.reset();
  if (was_limiting_) value_ = std::min(widest, value_ + (is_doubling_ ? value_ : 1 + value_ / 4));
}

}  // namespace pagewarm::plan
