#include "readahead/schedule/concurrency_limit.h"

#include <algorithm>

namespace pagewarm::engine {

namespace {

Duration allowed_for(Duration unqueued) { return unqueued * 5 / 4 + 2ms; }

}  // namespace

Duration ConcurrencyLimit::stall_after() const {
  return unqueued_ ? std::max<Duration>(typical_ * 5 / 2, 50ms) : 150ms;
}

void ConcurrencyLimit::sample(TimePoint started, Duration took, TimePoint now) {
  // Until reads first queue, each quick one makes room for another, which doubles the limit in the time of one read.
  quickest_ = std::min(quickest_, took);
  if (is_starting_ && was_limiting_ && took <= allowed_for(quickest_)) value_ = std::min(max, value_ + 1);
  if (started < changed_at_) return;  // It says nothing about the present limit.
  round_.push_back(took);
  if (round_.size() < std::clamp<std::size_t>(value_, 3, 8)) return;
  // The median, so that the odd stalled or cached file moves nothing.
  const auto middle = round_.begin() + (std::ssize(round_) - 1) / 2;
  std::ranges::nth_element(round_, middle);
  const std::size_t before = value_;
  judge_round(*middle);
  if (value_ != before) changed_at_ = now;
  round_.clear();
  was_limiting_ = was_limiting_ && is_starting_;
}

// Then the slowness is the storage's own. That is how a lasting change in it is learnt, and a lucky round forgotten.
bool ConcurrencyLimit::lowering_is_vain(Duration median) const {
  if (value_ == min) return true;
  if (!lowered_from_ || !was_limiting_) return false;
  return value_ <= lowered_from_->limit * 3 / 4 && median >= lowered_from_->median * 19 / 20;
}

void ConcurrencyLimit::judge_round(Duration median) {
  typical_ = median;
  if (!unqueued_ || median < *unqueued_ || lowering_is_vain(median)) unqueued_ = median;
  const Duration allowed = allowed_for(*unqueued_);
  if (median > allowed) {
    is_starting_ = false;
    if (!lowered_from_) lowered_from_ = {value_, median};
    value_ = std::max<std::size_t>(min, value_ * allowed / median);
    return;
  }
  lowered_from_.reset();
  // Reads that have always queued look quick beside each other, so now and then it sees what fewer would take.
  if (++quick_rounds_ % 8 == 0) {
    value_ = std::max(min, value_ / 2);
    is_starting_ = false;
    return;
  }
  if (was_limiting_ && !is_starting_) value_ = std::min(max, value_ + 1 + value_ / 4);
}

}  // namespace pagewarm::engine
