#include "readahead/storage/extents.h"

#include <gmock/gmock.h>

#include <bitset>
#include <random>

namespace pagewarm::storage {
namespace {

using Bytes = std::bitset<64>;

Bytes bytes_in(const std::vector<Extent>& extents) {
  Bytes bytes;
  for (const Extent& extent : extents) {
    for (std::uint64_t at = extent.offset; at < extent.end(); ++at) bytes.set(at);
  }
  return bytes;
}

bool are_apart_and_in_order(const std::vector<Extent>& extents) {
  const auto touch = [](const Extent& one, const Extent& next) { return one.end() >= next.offset; };
  return std::ranges::count(extents, 0, &Extent::length) == 0 &&
         std::ranges::adjacent_find(extents, touch) == extents.end();
}

TEST(Extents, MergeAndSubtractAsSetsOfBytesDo) {
  std::mt19937 random(testing::UnitTest::GetInstance()->random_seed());
  for (int round = 0; round < 2000; ++round) {
    std::vector<Extent> some(random() % 7);
    for (Extent& extent : some) extent = {random() % 48, random() % 12};
    const std::vector<Extent> joined = merged(some);
    ASSERT_EQ(bytes_in(joined), bytes_in(some));
    ASSERT_TRUE(are_apart_and_in_order(joined)) << bytes_in(some);

    const Extent whole{random() % 32, random() % 32};
    const std::vector<Extent> rest = outside(whole, joined);
    ASSERT_EQ(bytes_in(rest), bytes_in({whole}) & ~bytes_in(some));
    ASSERT_TRUE(are_apart_and_in_order(rest)) << bytes_in({whole}) << " less " << bytes_in(some);
  }
}

}  // namespace
}  // namespace pagewarm::storage
