#include "tools/terminal/layout.h"

#include <gmock/gmock.h>

#include <cmath>

#include "base/numbers.h"
#include "tools/terminal/progress_bar.h"

namespace pagewarm::terminal {
namespace {

using testing::HasSubstr;
using testing::Not;

TEST(Layout, WidthIsInColumnsNotBytes) {
  EXPECT_EQ(width_of("進撃"), 4);
  EXPECT_EQ(width_of("e\u0301"), 1);
  EXPECT_EQ(width_of("\x1b[31mred\x1b[0m"), 3);
}

TEST(Layout, ClippingSplitsNoCharacterAndKeepsTheColourReset) {
  EXPECT_EQ(clipped("abcd", 4), "abcd");
  EXPECT_EQ(clipped("abcde", 4), "abc…");
  EXPECT_EQ(clipped("進撃の巨人", 4), "進…");
  EXPECT_EQ(clipped("\x1b[1mabcde\x1b[0m", 3), "\x1b[1mab…\x1b[0m");
  EXPECT_EQ(clipped("abc", 0), "");
}

TEST(Layout, TablesLineUpWideCharacters) {
  Table table({Align::left, Align::right});
  table.add({"進撃", "7", "x"});
  table.add({"a", "120"});
  EXPECT_EQ(table.text(" "), " 進撃    7  x\n a     120\n");
}

TEST(Layout, CountsAndDurationsReadAsPeopleWriteThem) {
  EXPECT_EQ(counted(1, "page"), "1 page");
  EXPECT_EQ(counted(1234567, "page"), "1,234,567 pages");
  EXPECT_EQ(counted(100, "series", "series"), "100 series");
  EXPECT_EQ(human_duration(420ms), "0.4 s");
  EXPECT_EQ(human_duration(59'700ms), "1 min 0 s");
  EXPECT_EQ(human_duration(26h), "1 d 2 h");
}

TEST(ProgressLine, EstimatesTimeLeftOnceThereIsEvidence) {
  EXPECT_THAT(progress_line("Warming", 0.25, 10s, "", 80), HasSubstr("25%  30 s left"));
  EXPECT_THAT(progress_line("Warming", 0.25, 100ms, "", 80), Not(HasSubstr("left")));
}

TEST(ProgressLine, NeverWraps) {
  for (std::size_t width = 0; width < 100; ++width) {
    for (const double fraction : {-1.0, 0.5, 7.0, std::nan("")}) {
      EXPECT_LE(width_of(progress_line("進撃の巨人", fraction, 5s, std::string(90, 'x'), width)), width);
    }
  }
}

}  // namespace
}  // namespace pagewarm::terminal
