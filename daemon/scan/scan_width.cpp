#include "daemon/scan/scan_width.h"

#include <algorithm>

namespace pagewarm::scan {

void ScanWidth::finished(std::size_t width, Duration for_each_folder) {
  constexpr std::size_t min_round = 8;
  constexpr int rest_after_queueing = 8;
  if (width != jobs_) return;
  round_.push_back(for_each_folder);
  if (round_.size() < std::max(jobs_, min_round)) return;
  const auto middle = round_.begin() + std::ssize(round_) / 2;
  std::ranges::nth_element(round_, middle);
  const Duration median = *middle;
  round_.clear();

  if (jobs_ == least) unqueued_ = median;
  if (rounds_to_rest_ > 0) {
    --rounds_to_rest_;
  } else if (median <= unqueued_ * 5 / 4) {
    jobs_ = std::min(jobs_ * 3 / 2, most);
  } else {
    jobs_ = std::max(jobs_ / 2, least);
    if (width <= least * 3 / 2) rounds_to_rest_ = rest_after_queueing;
  }
}

}  // namespace pagewarm::scan
