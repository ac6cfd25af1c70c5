#include <gmock/gmock.h>

#include <future>

#include "tests/race/chart.h"
#include "tests/race/docs.h"
#include "tests/race/table.h"
#include "tests/support/scratch.h"

namespace pagewarm::race {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

TEST(RaceTable, GivesMediansWithTheirRangesAndNamesEachGroupOnce) {
  Table table({"NAS", "set-up"}, {"s", "MB", "ratio"});
  Table::Row& off = table.add_row({"busy", "off"});
  for (const double seconds : {22.0, 20.94, 21.2}) off.add({seconds, 1200});
  Table::Row& on = table.add_row({"busy", "on"});
  for (const double seconds : {5.001, 5.002}) on.add({seconds});
  EXPECT_EQ(table.markdown(),
            "| NAS | set-up | s | MB | ratio |\n|---|---|--:|--:|--:|\n"
            "| busy | off | 21.2 (20.9-22.0) | 1,200 | |\n| | on | 5.00 | | |\n");
}

TEST(RaceTable, RatiosPairTheRounds) { EXPECT_THAT(ratios({10, 40, 3}, {5, 10, 0.5}), ElementsAre(2, 4, 6)); }

TEST(RaceChart, DrawsSharesToOneScale) {
  const std::string svg = svg_of("Starts", std::vector<Bar>{{"alone", "4 of 4", 1}, {"A & B", "1 of 4", 0.25}});
  EXPECT_THAT(svg, HasSubstr(R"(width="500.0")"));
  EXPECT_THAT(svg, HasSubstr(R"(width="125.0")"));
  EXPECT_THAT(svg, HasSubstr(">A &#38; B<"));
}

constexpr const char* marked_page =
    "Top\n<!-- race:slow -->\nold\n<!-- /race:slow -->\nMiddle\n<!-- race:scale -->\n<!-- /race:scale -->\n";

TEST(RaceDocs, OnlyThePartsSectionChangesHoweverOften) {
  const std::string once = with_section(marked_page, "slow", "new\n").value();
  EXPECT_EQ(
      once,
      "Top\n<!-- race:slow -->\n\nnew\n\n<!-- /race:slow -->\nMiddle\n<!-- race:scale -->\n<!-- /race:scale -->\n");
  EXPECT_EQ(with_section(once, "slow", "new\n").value(), once);
}

TEST(RaceDocs, MarkersThatAreMissingDoubledOrSwappedAreRefused) {
  const std::string opening = "<!-- race:slow -->\n", closing = "<!-- /race:slow -->\n";
  const std::string swapped = closing + opening, doubled = opening + swapped;
  for (const std::string& page : {std::string(), opening, closing, swapped, doubled}) {
    const Result<std::string> rewritten = with_section(page, "slow", "new\n");
    ASSERT_FALSE(rewritten) << page;
    EXPECT_THAT(rewritten.error().message, HasSubstr("<!-- race:slow -->"));
  }
}

TEST(RaceDocs, PartsThatEndTogetherLoseNothing) {
  const support::Scratch docs;
  EXPECT_FALSE(check_docs(docs.path(), "slow"));
  support::write_file(docs / "performance.md", marked_page);
  EXPECT_TRUE(check_docs(docs.path(), "slow"));
  auto other = std::async(std::launch::async, [&] { return write_docs(docs.path(), "scale", {"large\n"}); });
  EXPECT_TRUE(write_docs(docs.path(), "slow", {"quick\n", {{"chart.svg", "<svg/>"}}}));
  EXPECT_TRUE(other.get());
  EXPECT_THAT(support::read_file(docs / "performance.md"), testing::ContainsRegex("quick.*Middle.*large"));
  EXPECT_EQ(support::read_file(docs / "images/chart.svg"), "<svg/>");
}

}  // namespace
}  // namespace pagewarm::race
