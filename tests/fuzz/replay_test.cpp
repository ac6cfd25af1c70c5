#include <gtest/gtest.h>

#include <filesystem>
#include <set>

#include "tests/fuzz/targets.h"
#include "tests/support/scratch.h"

namespace pagewarm::fuzz {
namespace {

const std::filesystem::path seeds = FUZZ_SEEDS;

class Seeds : public testing::TestWithParam<std::size_t> {};

// Knowing which seeds are of use shows a target that no longer gets past its parser's first check.
TEST_P(Seeds, BreakNoPromiseAndAreUsedUnlessNamedAsRefused) {
  const Target& target = targets.at(GetParam());
  for (const auto& seed : std::filesystem::directory_iterator(seeds / target.name)) {
    SCOPED_TRACE(seed.path());
    const bool is_usable = !seed.path().filename().string().starts_with("refused-");
    EXPECT_NO_THROW(EXPECT_EQ(target.run(support::read_file(seed.path())), is_usable));
  }
}

TEST_P(Seeds, MayBeCutShortAnywhere) {
  constexpr std::size_t cuts = 16;
  const Target& target = targets.at(GetParam());
  for (const auto& seed : std::filesystem::directory_iterator(seeds / target.name)) {
    const std::string bytes = support::read_file(seed.path());
    for (std::size_t cut = 0; cut < cuts; ++cut) {
      const std::string start = bytes.substr(0, bytes.size() * cut / cuts);
      EXPECT_NO_THROW(target.run(start)) << "the first " << start.size() << " bytes of " << seed.path();
    }
  }
}

INSTANTIATE_TEST_SUITE_P(Fuzz, Seeds, testing::Range(std::size_t{0}, targets.size()),
                         [](const auto& test) { return std::string(targets.at(test.param).name); });

TEST(Fuzz, EveryFolderOfSeedsHasATargetAndADictionary) {
  std::set<std::string> folders, known;
  for (const auto& folder : std::filesystem::directory_iterator(seeds)) folders.insert(folder.path().filename());
  for (const Target& target : targets) known.emplace(target.name);
  EXPECT_EQ(folders, known);
  for (const std::string& name : known) EXPECT_TRUE(exists(seeds / "../dictionaries" / (name + ".dict"))) << name;
}

}  // namespace
}  // namespace pagewarm::fuzz
