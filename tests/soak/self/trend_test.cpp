#include "tests/soak/trend.h"

#include <gtest/gtest.h>

#include <vector>

namespace pagewarm::soak {
namespace {

bool is_flat(const std::vector<double>& readings) { return Trend(readings).is_flat(1); }

TEST(Trend, WarmingUpAndBurstsAreFlat) { EXPECT_TRUE(is_flat({5, 20, 30, 31, 90, 30, 31, 80})); }

TEST(Trend, ALeakIsNotFlatEvenAmongBursts) { EXPECT_FALSE(is_flat({30, 90, 31, 90, 32, 33, 33, 34})); }

}  // namespace
}  // namespace pagewarm::soak
