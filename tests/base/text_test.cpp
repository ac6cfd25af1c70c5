#include "base/text.h"

#include <gmock/gmock.h>

namespace pagewarm {
namespace {

TEST(Text, SplitKeepsEmptyParts) { EXPECT_THAT(split("a::b:", ':'), testing::ElementsAre("a", "", "b", "")); }

TEST(Text, ANumberMustBeWholeAndFit) {
  EXPECT_EQ(parse_number<std::uint16_t>("8484"), 8484);
  for (const char* text : {"", "84x", "70000", "-1"}) EXPECT_EQ(parse_number<std::uint16_t>(text), std::nullopt);
}

TEST(Text, SizesAreRoundedForPeople) {
  EXPECT_EQ(human_bytes(0), "0 B");
  EXPECT_EQ(human_bytes(612 << 10), "612 KB");
  EXPECT_EQ(human_bytes(1434 << 20), "1.4 GB");
}

}  // namespace
}  // namespace pagewarm
