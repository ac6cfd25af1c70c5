#include <gmock/gmock.h>

#include "tests/readahead/plan/neighbours/traffic.h"

namespace pagewarm::plan {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

class Readers : public testing::TestWithParam<Traffic::Storage> {
 protected:
  const Neighbours::Move& only_reader() {
    EXPECT_EQ(traffic.readers.size(), 1);
    return traffic.readers.at(1);
  }

  Traffic traffic{GetParam()};
};

INSTANTIATE_TEST_SUITE_P(OnEachStorage, Readers, testing::Values(fast_disk, busy_nas, distant_nas));

TEST_P(Readers, OneIsolatedPageEarnsItsChapterAndAfterAQuietMomentTheNext) {
  traffic.play_until(traffic.fetch(0s, "A/1", "7.jpg") + 1ms);
  EXPECT_EQ(only_reader().reach, Reach::chapter);
  EXPECT_EQ(only_reader().page, "7.jpg");
  traffic.play_until(2s);
  EXPECT_EQ(only_reader().reach, Reach::onward);
}

TEST_P(Readers, AFileForEachPageIsFollowedPageByPage) {
  traffic.turn_pages(0s, "A/1", 16, 250ms);
  traffic.play_until(2s);
  EXPECT_EQ(only_reader().reach, Reach::onward);
  traffic.play_all();
  EXPECT_EQ(only_reader().page, "16.jpg");
  EXPECT_EQ(traffic.begun, 16);
  EXPECT_THAT(traffic.sweeps, IsEmpty());
  EXPECT_TRUE(traffic.neighbours.is_at_rest());
}

TEST_P(Readers, AReaderStaysTheSameFromChapterToChapterAndAcrossVolumes) {
  Duration at = 0s;
  for (int chapter = 1; chapter <= 12; ++chapter) {
    at = traffic.turn_pages(at, fmt::format("A/Vol. {}/Chapter {}", 1 + chapter / 5, chapter), 10, 300ms);
  }
  traffic.play_all();
  EXPECT_EQ(only_reader().chapter, "A/Vol. 3/Chapter 12");
  EXPECT_EQ(traffic.ever(Reach::onward), 12);
  EXPECT_THAT(traffic.sweeps, IsEmpty());
}

TEST_P(Readers, AnArchiveReopenedForEachPageMovesAsAWindow) {
  traffic.turn_pages(0s, "A/Omnibus.cbz", 400, 8s);
  traffic.play_all();
  EXPECT_EQ(only_reader().pages_in, 399);
  EXPECT_EQ(only_reader().reach, Reach::onward);
  EXPECT_EQ(traffic.begun, 1);
}

TEST_P(Readers, AnArchiveHeldOpenMovesAsAWindow) {
  const Duration opened = traffic.fetch(0s, "A/1.cbz", "", 3, GetParam().seek);
  for (int read = 0; read < 300 * 4; ++read) traffic.read_on(opened + (1 + read / 4) * 3s + read % 4 * 20ms, "A/1.cbz");
  traffic.play_all();
  EXPECT_NEAR(static_cast<double>(only_reader().pages_in), 300, 1);
  EXPECT_EQ(only_reader().reach, Reach::onward);
}

TEST_P(Readers, AVolumeStreamedWholeLeavesItsReaderAtItsEnd) {
  traffic.fetch(0s, "A/1.cbz", "", 3000, 10ms);
  traffic.play_all();
  EXPECT_EQ(only_reader().pages_in, Neighbours::Move::at_the_end);
  EXPECT_EQ(only_reader().reach, Reach::onward);
}

TEST_P(Readers, KavitaOpensFiveThenFourAndStaysInFive) {
  traffic.extract(traffic.extract(0s, "A/5.cbz") + 300ms, "A/4.cbz");
  traffic.play_until(5s);
  EXPECT_THAT(traffic.reading(), ElementsAre("A/5.cbz"));
  EXPECT_FALSE(traffic.furthest.contains("A/4.cbz"));
}

TEST_P(Readers, KavitaIsFollowedThroughASeries) {
  for (int chapter = 5; chapter < 25; ++chapter) {
    const Duration done = traffic.extract((chapter - 5) * 6min, fmt::format("A/{}.cbz", chapter));
    traffic.extract(done + 2s, fmt::format("A/{}.cbz", chapter - 1));
    traffic.play_until(done + 1min);
    ASSERT_THAT(traffic.reading(), ElementsAre(fmt::format("A/{}.cbz", chapter)));
  }
}

TEST_P(Readers, SomeoneWhoReallyGoesBackAChapterIsFollowed) {
  traffic.turn_pages(traffic.turn_pages(0s, "A/5", 6, 1s), "A/4", 6, 1s);
  traffic.play_all();
  EXPECT_EQ(traffic.furthest["A/4"], Reach::onward);
}

TEST_P(Readers, FourKavitaReadersStartingTogetherAreNoSweep) {
  for (const char* series : {"A", "B", "C", "D"}) {
    traffic.extract(traffic.extract(0s, fmt::format("{}/5.cbz", series)), fmt::format("{}/4.cbz", series));
  }
  traffic.play_all();
  EXPECT_THAT(traffic.reading(), ElementsAre("A/5.cbz", "B/5.cbz", "C/5.cbz", "D/5.cbz"));
  EXPECT_THAT(traffic.sweeps, IsEmpty());
}

TEST_P(Readers, TwentyStartingTogetherAreAllFollowed) {
  for (int reader = 0; reader < 20; ++reader) {
    traffic.turn_pages(reader * 10ms, fmt::format("Series {}/{}", reader, reader % 2 ? "1" : "1.cbz"), 30, 250ms);
  }
  traffic.play_until(6s);
  EXPECT_EQ(traffic.reading().size(), 20);
  traffic.play_all();
  EXPECT_THAT(traffic.sweeps, IsEmpty());
}

TEST_P(Readers, SeveralInOneSeriesEachKeepTheirPlace) {
  traffic.turn_pages(0ms, "A/3", 20, 250ms);
  traffic.turn_pages(100ms, "A/4", 20, 250ms);
  traffic.turn_pages(200ms, "A/2", 20, 250ms);
  traffic.turn_pages(traffic.turn_pages(300ms, "A/9", 6, 250ms), "A/10", 14, 250ms);
  traffic.play_all();
  EXPECT_THAT(traffic.reading(), ElementsAre("A/10", "A/2", "A/3", "A/4"));
}

TEST_P(Readers, RangesOfOnePageAreOnePage) {
  for (int range = 0; range < 10; ++range) traffic.fetch(range * 200ms, "A/1", "1.jpg");
  traffic.play_all();
  EXPECT_EQ(traffic.begun, 1);
}

TEST(ChapterPlace, GoesByTheNumbersInTheNames) {
  const auto follows = [](const char* a, const char* b) { return ChapterPlace(a).comes_just_before(ChapterPlace(b)); };
  EXPECT_TRUE(follows("A/Ch.009.cbz", "A/Ch.010.cbz"));
  EXPECT_TRUE(follows("A/[Ours] 4.cbz", "A/[Theirs] 4.5.cbz"));
  EXPECT_FALSE(follows("A/5", "A/4"));
  EXPECT_FALSE(follows("A/4", "A/6"));
  EXPECT_FALSE(follows("A/4", "B/5"));
  EXPECT_FALSE(follows("A/Prologue", "A/1"));
  EXPECT_FALSE(follows("A/1", ("A/" + std::string(400, '9')).c_str()));
}

}  // namespace
}  // namespace pagewarm::plan
