#include <gmock/gmock.h>

#include <algorithm>
#include <set>

#include "tools/bench/catalogue.h"

namespace pagewarm::bench {
namespace {

/// A tree with so many branches at each level. Keys are such as "/3/0", and so are a chapter's five pages.
struct Tree final : Catalogue {
  explicit Tree(std::vector<std::size_t> levels) : widths(std::move(levels)) {}

  Result<Place> list(const std::string& key) override {
    if (key == failing) return fail(fault, "it failed");
    const std::size_t depth = std::ranges::count(key, '/');
    if (depth == widths.size()) return Place{.pages = Chapter(pages, {key})};
    Place place;
    for (std::size_t at = 0; at < widths[depth]; ++at) place.inside.push_back(key + "/" + std::to_string(at));
    return place;
  }

  Result<std::optional<std::string>> next_after(const std::string& key) override {
    const std::size_t name = key.rfind('/') + 1, next = std::stoul(key.substr(name)) + 1;
    return next < widths.back() ? std::optional(key.substr(0, name) + std::to_string(next)) : std::nullopt;
  }

  std::vector<std::size_t> widths;
  std::size_t pages = 5;
  std::string failing = "none";
  Fault fault = Fault::broken;
};

std::vector<std::string> drawn(Tree tree, std::size_t chapters, std::uint64_t seed) {
  const Draw draw = draw_chapters(tree, {chapters, 40, seed}).value();
  std::vector<std::string> keys;
  keys.reserve(draw.chapters.size());
  for (const SharedChapter& chapter : draw.chapters) keys.push_back(chapter->front().address);
  return keys;
}

TEST(Draw, NeverRepeatsAChapterAndFindsThemAll) {
  const std::vector<std::string> keys = drawn(Tree({3, 2, 4}), 100, 1);
  EXPECT_EQ(keys.size(), 24);
  EXPECT_EQ(std::set(keys.begin(), keys.end()).size(), 24);
}

TEST(Draw, RowsFollowTheSeriesAndShareNoChapter) {
  for (std::uint64_t seed = 0; seed < 20; ++seed) {
    Tree tree({3, 12});
    const Draw draw = draw_chapters(tree, {.chapters = 5, .pages = 2, .seed = seed, .in_a_row = 3}).value();
    EXPECT_EQ(draw.chapters.size(), 5);
    std::set<std::string> read;
    for (const SharedChapter& row : draw.chapters) {
      ASSERT_THAT(row->size(), testing::AnyOf(2 + 5 + 2, 2 + 2));
      EXPECT_TRUE(read.insert(row->front().address).second);
      for (auto page = row->begin() + 1; page != row->end(); ++page) {
        EXPECT_EQ(page->address,
                  page->follows_a_chapter ? tree.next_after(page[-1].address)->value() : page[-1].address);
        EXPECT_EQ(read.insert(page->address).second, page->follows_a_chapter);
      }
    }
  }
}

TEST(Draw, TheSeedRepeatsIt) {
  EXPECT_EQ(drawn(Tree({50, 50}), 20, 7), drawn(Tree({50, 50}), 20, 7));
  EXPECT_NE(drawn(Tree({50, 50}), 20, 7), drawn(Tree({50, 50}), 20, 8));
}

TEST(Draw, CostsNoMoreInAHugeLibrary) {
  Tree tree({1000, 1000});
  const Draw draw = draw_chapters(tree, {84, 3, 1}).value();
  EXPECT_EQ(draw.chapters.size(), 84);
  EXPECT_LE(draw.listings, 1 + 2 * 84);
  EXPECT_EQ(draw.chapters.front()->size(), 3);
}

TEST(Draw, NoChapterComesAfterOneWhoseReadAheadWarmsIt) {
  for (std::uint64_t seed = 0; seed < 20; ++seed) {
    const std::vector<std::string> keys = drawn(Tree({2, 3, 4}), 18, seed);
    for (auto key = keys.begin(); key != keys.end(); ++key) {
      std::string next = *key;
      if (++next.back() == '4') {
        next.back() = '0';
        ++next[3];
      }
      EXPECT_EQ(std::find(key, keys.end(), next), keys.end()) << *key << " warms " << next;
    }
  }
}

TEST(Draw, PassesOverWhatCannotBeRead) {
  Tree tree({2, 2});
  tree.failing = "/1/0";
  const Draw draw = draw_chapters(tree, {9, 40, 1}).value();
  EXPECT_EQ(draw.chapters.size(), 3);
  EXPECT_EQ(draw.unreadable, 1);
  EXPECT_EQ(draw.first_problem, "it failed");
}

TEST(Draw, FailsIfTheTopCannotBeReadOrTheStorageHangs) {
  Tree tree({2, 2});
  tree.failing = "";
  EXPECT_FALSE(draw_chapters(tree, {9, 40, 1}));
  tree.failing = "/1";
  tree.fault = Fault::timeout;
  EXPECT_FALSE(draw_chapters(tree, {9, 40, 1}));
}

TEST(Draw, GivesUpOnAVastTreeWithoutPages) {
  Tree tree({100, 100, 100, 100});
  tree.pages = 0;
  const Draw draw = draw_chapters(tree, {4, 40, 1}).value();
  EXPECT_TRUE(draw.chapters.empty());
  EXPECT_LT(draw.listings, 2000);
}

}  // namespace
}  // namespace pagewarm::bench
