#include <gmock/gmock.h>

#include <future>

#include "tests/race/chart.h"
#include "tests/race/docs.h"
#include "tests/race/figures.h"
#include "tests/support/scratch.h"

namespace pagewarm::race {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

TEST(RaceFigures, AreTheMedianWithItsRange) {
  EXPECT_EQ(figure_text({22, 20.94, 21.2}), "21.2 (20.9–22.0)");
  EXPECT_EQ(figure_text({4, 1, 2, 100}), "3.00 (1.00–100)");
  EXPECT_EQ(figure_text({5.001, 5.002}), "5.00");
  EXPECT_EQ(figure_text({}), "");
}

TEST(RaceFigures, KeepThreeDigitsWhereRoundingCarries) {
  EXPECT_EQ(number_text(0), "0");
  EXPECT_EQ(number_text(0.0814), "0.081");
  EXPECT_EQ(number_text(0.9999), "1.00");
  EXPECT_EQ(number_text(99.99), "100");
  EXPECT_EQ(number_text(1'238'147.4), "1,238,147");
}

TEST(RaceFigures, RatiosPairTheRoundsAndSurviveAZero) {
  EXPECT_THAT(ratios({10, 40, 3}, {5, 10, 0.5}), ElementsAre(2, 4, 6));
}

TEST(RaceFigures, ContendersTakeTurnsToGoFirst) {
  EXPECT_THAT(running_order(3, 0), ElementsAre(0, 1, 2));
  EXPECT_THAT(running_order(3, 1), ElementsAre(1, 2, 0));
  EXPECT_THAT(running_order(3, 5), ElementsAre(2, 0, 1));
}

TEST(RaceFigures, ATableAlignsItsFiguresRight) {
  EXPECT_EQ(markdown_table({{"NAS", "s"}, {"busy", "1.00"}, {"", "2.00"}}, 1),
            "| NAS | s |\n|---|--:|\n| busy | 1.00 |\n| | 2.00 |\n");
}

TEST(RaceChart, DrawsMediansToOneScaleThatFitsEveryRange) {
  const std::string svg =
      svg_of({.unit = "s", .groups = {{"busy", {{"nginx", {8, 10, 20}}}}, {"tight", {{"A & B", {5}, true}}}}});
  EXPECT_THAT(svg, HasSubstr(R"(width="210.0")"));
  EXPECT_THAT(svg, HasSubstr(R"(width="105.0")"));
  EXPECT_THAT(svg, HasSubstr(">10.0 s<"));
  EXPECT_THAT(svg, HasSubstr(">A &#38; B<"));
}

TEST(RaceChart, DrawsNothingButZeros) {
  EXPECT_THAT(svg_of({.groups = {{"busy", {{"nginx", {0}}}}}}), Not(HasSubstr("nan")));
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
