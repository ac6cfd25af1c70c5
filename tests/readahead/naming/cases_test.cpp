#include <gtest/gtest.h>

#include <algorithm>
#include <fstream>
#include <nlohmann/json.hpp>
#include <random>

#include "tests/readahead/naming/in_order.h"

namespace pagewarm::naming {
namespace {

void expect_cases_in_order(const std::string& file, std::size_t at_least) {
  const auto cases = nlohmann::json::parse(std::ifstream(ORDER_CASES "/" + file));
  ASSERT_GE(cases.size(), at_least);
  std::mt19937 random(1);
  for (const auto& one : cases) {
    const auto expected = one.at("names").get<NameList>();
    const Names kind = one.at("kind") == "pages" ? Names::pages : Names::chapters;
    NameList listed(expected.rbegin(), expected.rend());
    for (int listing = 0; listing < 4; ++listing, std::ranges::shuffle(listed, random)) {
      const NameList ordered = in_order(listed, kind);
      EXPECT_TRUE(ordered == expected) << one.at("id") << ": " << one.at("why") << " gave " << nlohmann::json(ordered);
      if (ordered != expected) break;
    }
  }
}

TEST(ReadingOrder, OrdersCommonNames) { expect_cases_in_order("common.json", 78); }

TEST(ReadingOrder, OrdersVariedNames) { expect_cases_in_order("varied.json", 200); }

TEST(ReadingOrder, OtherFilesDoNotMoveTheChapters) {
  const NameList expected{"cover.jpg", "Zed_Chapter 1.cbz", "Alder_Chapter 2.cbz", "ComicInfo.xml", "series.json"};
  EXPECT_EQ(in_order({expected.rbegin(), expected.rend()}, Names::chapters), expected);
}

TEST(ReadingOrder, TitlesAreAlphabeticalWhateverNumbersTheyHold) {
  const NameList expected{"alder 3", "Alder 10", "Birch 2", "Cover Girl", "Élan 1", "Elm Chapter 4", "Prologue"};
  EXPECT_EQ(in_order({expected.rbegin(), expected.rend()}, Names::titles), expected);
}

TEST(ReadingOrder, NumbersCountInNamesThatAreNotUtf8) {
  const NameList expected{"Caf\xe9 2.cbz", "Caf\xe9 9.cbz", "Caf\xe9 10.cbz"};
  EXPECT_EQ(in_order({expected.rbegin(), expected.rend()}, Names::chapters), expected);
}

TEST(ReadingOrder, EqualNamesKeepTheirPositions) {
  const std::vector<std::string_view> names{"2.jpg", "1.jpg", "2.jpg", "1.jpg"};
  EXPECT_EQ(reading_order(names, Names::pages), (std::vector<std::size_t>{1, 3, 0, 2}));
}

TEST(ReadingOrder, OrdersAnArchiveAtTheEntryLimit) {
  NameList expected;
  for (int page = 0; page < 100'000; ++page) {
    expected.push_back(std::to_string(page / 1000) + "/" + std::to_string(page % 1000) + ".jpg");
  }
  EXPECT_TRUE(in_order({expected.rbegin(), expected.rend()}, Names::pages) == expected);
}

TEST(ReadingOrder, SurvivesTheLongestNamesThatAnArchiveHolds) {
  NameList names{std::string(65'535, '/'), std::string(65'535, '7'), std::string(65'535, '('), ""};
  for (int number = 0; number < 16'000; ++number) names.back() += "1 a/";
  for (const Names kind : {Names::pages, Names::chapters}) {
    EXPECT_TRUE(std::ranges::is_permutation(in_order(names, kind), names));
  }
}

}  // namespace
}  // namespace pagewarm::naming
