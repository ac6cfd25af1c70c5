#include <gtest/gtest.h>
#include <rapidcheck.h>
#include <rapidcheck/detail/TestListenerAdapter.h>

#include <algorithm>
#include <random>
#include <set>

#include "readahead/naming/chapter_order.h"
#include "tests/readahead/naming/in_order.h"

namespace pagewarm::naming {
namespace {

/// Random bytes hardly ever reach the rules, so most names are made of pieces that do.
rc::Gen<NameList> any_names() {
  const NameList pieces{"Ch",  "Vol.", "v",   "c",  "S",  "Part ", " ",    " ",       " - ", "_",        ".",     "-",
                        ",",   "(",    ")",   "[",  "]",  "/",     "0",    "1",       "1",   "2",        "9",     "10",
                        "01",  "2021", "IV",  "X",  "第", "話",    "巻",   "十",      "下",  "Prologue", "Extra", "one",
                        "May", "Ash",  "Elm", "１", "é",  "\xff",  ".cbz", "_a1b2c3", "#",   "!"};
  const auto joined = rc::gen::map(rc::gen::resize(8, rc::gen::container<NameList>(rc::gen::elementOf(pieces))),
                                   [](const NameList& parts) {
                                     std::string name;
                                     for (const std::string& part : parts) name += part;
                                     return name;
                                   });
  const auto bytes = rc::gen::container<std::string>(rc::gen::arbitrary<char>());
  return rc::gen::container<NameList>(rc::gen::weightedOneOf<std::string>({{7, joined}, {1, bytes}}));
}

template <class Property>
void expect_always(Property property) {
  const rc::detail::TestParams params{.seed = 1, .maxSuccess = 400, .maxSize = 24};
  rc::detail::TestListenerAdapter quiet;
  const rc::detail::TestResult result = rc::detail::checkTestable(property, rc::detail::TestMetadata{}, params, quiet);
  std::ostringstream report;
  rc::detail::printResultMessage(result, report);
  EXPECT_TRUE(result.is<rc::detail::SuccessResult>()) << report.str();
}

TEST(ReadingOrderProperty, EveryNameGetsOnePlaceWhateverOrderItIsListedIn) {
  expect_always([] {
    const NameList names = *any_names();
    NameList shuffled = names;
    std::ranges::shuffle(shuffled, std::mt19937(*rc::gen::arbitrary<unsigned>()));
    for (const Names kind : {Names::pages, Names::chapters, Names::titles}) {
      const NameList ordered = in_order(names, kind);
      RC_ASSERT(std::ranges::is_permutation(ordered, names));
      RC_ASSERT(in_order(shuffled, kind) == ordered);
    }
  });
}

TEST(ReadingOrderProperty, AFoldersPagesStayTogether) {
  expect_always([] {
    std::set<std::string> left;
    std::string folder;
    for (const std::string& path : in_order(*any_names(), Names::pages)) {
      const std::string top = path.substr(0, path.find('/') + 1);
      if (top != folder && !folder.empty()) left.insert(folder);
      folder = top;
      RC_ASSERT(!left.contains(top));
    }
  });
}

TEST(ReadingOrderProperty, ReadingOnComesToAnEndWhateverOrderTheNamesAreListedIn) {
  expect_always([] {
    const NameList names = *any_names();
    const std::vector<Link> links = order_chapters(views_of(names)).links;
    const std::vector<Link> reversed = order_chapters(views_of({names.rbegin(), names.rend()})).links;
    for (std::size_t start = 0; start < links.size(); ++start) {
      RC_ASSERT(links[start].next == reversed[start].next);
      for (const auto way : {&Link::next, &Link::copy}) {
        std::size_t steps = 0;
        for (std::size_t at = start; at != Link::none; at = links.at(at).*way) RC_ASSERT(++steps <= links.size());
      }
    }
  });
}

TEST(ReadingOrderProperty, ChaptersGoByNumberWhateverTheirKeywordGroupAndSubtitle) {
  expect_always([] {
    NameList expected;
    for (const int number : *rc::gen::container<std::set<int>>(rc::gen::inRange(0, 1500))) {
      const std::string start =
          *rc::gen::element<std::string>("Chapter ", "Zed 7_Ch.", "[Ash] Reed c", "Глава ", "Reed Ep. 0");
      const std::string end =
          *rc::gen::element<std::string>("", ".cbz", " - 40 Lamps.cbz", " (2019) [v2].cbr", " Part 2");
      expected.push_back(start);
      expected.back() += std::to_string(number) + end;
    }
    RC_ASSERT(in_order({expected.rbegin(), expected.rend()}, Names::chapters) == expected);
  });
}

}  // namespace
}  // namespace pagewarm::naming
