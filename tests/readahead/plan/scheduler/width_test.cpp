#include "readahead/plan/width.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <functional>

namespace pagewarm::plan {
namespace {

/// Keeps the width full for `reads` reads, each as slow as `took` says for that width. Returns the least width seen.
std::size_t drive(Width& width, int reads, const std::function<Duration(std::size_t)>& took) {
  std::size_t least = width.value();
  for (int read = 0; read < reads; ++read) {
    width.was_limiting();
    width.sample(TimePoint(), took(width.value()), TimePoint());
    least = std::min(least, width.value());
  }
  return least;
}

TEST(Width, ForgetsOneLuckyRoundWithoutCollapsing) {
  Width width;
  drive(width, 3, [](std::size_t) { return 430ms; });
  drive(width, 6, [](std::size_t) { return 320ms; });
  EXPECT_GE(drive(width, 100, [](std::size_t) { return 430ms; }), 8);
  EXPECT_EQ(width.value(), Width::widest);
}

TEST(Width, DoesNotCreepUpWhereReadsQueue) {
  Width width;
  std::size_t widest = 0;
  drive(width, 10'000, [&](std::size_t at_once) {
    widest = std::max(widest, at_once);
    return 15ms * std::max<std::size_t>(at_once, 2);
  });
  EXPECT_LE(widest, 6);
}

}  // namespace
}  // namespace pagewarm::plan
