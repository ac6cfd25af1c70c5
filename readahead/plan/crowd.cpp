#include "readahead/plan/crowd.h"

#include <algorithm>
#include <utility>

namespace pagewarm::plan {
namespace {

constexpr Duration shortest_lull = 1s, end_of_stretch = 2s, end_of_crowd = 10s, longest_stretch = 60s;

}  // namespace

bool Crowd::join(TimePoint asked) {
  const Duration gap = std::max(asked - last_.value_or(asked), Duration{});
  const bool lull = gap >= std::max(shortest_lull, 4 * usual_gap_);
  usual_gap_ = chapters_ < 2 ? gap : (3 * usual_gap_ + gap) / 4;
  ++chapters_;
  return lull;
}

void Crowd::stir(TimePoint now) {
  last_ = now;
  if (!unreported_since_) unreported_since_ = now;
}

void Crowd::listed_folder(TimePoint now) {
  const bool browsing = folders_ < many_folders && now - last_listing_ > end_of_stretch;
  folders_ = browsing ? 1 : folders_ + 1;
  last_listing_ = now;
  if (!browsing || !is_gathered()) stir(now);
}

std::optional<Sweep> Crowd::take_sweep(TimePoint now) {
  if (!is_sweep() || !unreported_since_) return std::nullopt;
  const bool ended = now - *last_ >= std::clamp(3 * usual_gap_, end_of_stretch, end_of_crowd);
  if (!ended && now - *unreported_since_ < longest_stretch) return std::nullopt;
  const Sweep sweep{*std::exchange(unreported_since_, std::nullopt), *last_, std::exchange(reported_, true)};
  // A lone touch after the sweep is more likely someone opening a book.
  return sweep.ended > sweep.began || !sweep.continued ? std::optional(sweep) : std::nullopt;
}

bool Crowd::disperse(TimePoint now) {
  if (!last_ || now - *last_ < end_of_crowd) return false;
  const std::uint64_t next = generation_ + 1;
  *this = {};
  generation_ = next;
  return true;
}

}  // namespace pagewarm::plan
