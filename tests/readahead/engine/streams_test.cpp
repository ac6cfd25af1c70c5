#include <gmock/gmock.h>

#include "readahead/formats/zip_directory.h"
#include "tests/support/simulation/simulation.h"

// Where readers are found, and what is read ahead for whom.
namespace pagewarm::simulation {
namespace {

using Kernel = Simulation::Kernel;
using testing::IsEmpty;
using testing::SizeIs;

constexpr std::uint64_t mb = 1 << 20;

bool is_seen(const engine::Stream& stream) { return stream.position.certainty == engine::Position::Certainty::seen; }

std::string name_of(const testing::TestParamInfo<Kernel>& info) {
  return std::array{"TellsAll", "ShowsFlags", "TellsNothing"}[static_cast<std::size_t>(info.param)];
}

class AnyKernel : public testing::TestWithParam<Kernel> {};

TEST_P(AnyKernel, SomeoneWhoStartsAtTheStartWaitsOnlyForThat) {
  Simulation nas({.nas = {.seek = 200ms}, .kernel = GetParam()});
  nas.shelf.add_series("A", 3, 24, ".cbz");
  const auto waits = nas.sit({"A/1.cbz", 0, 60, 700ms});
  EXPECT_LT(to_ms(sum(std::span(waits).subspan(1))), 10);
  EXPECT_EQ(nas.totals().hits, 59);
  EXPECT_EQ(nas.totals().misses, 1);
  ASSERT_THAT(nas.readers(), SizeIs(1));
  EXPECT_EQ(nas.readers()[0]->window.chapter->path.text(), "A/3.cbz");
  EXPECT_EQ(nas.readers()[0]->window.page, 11);
  EXPECT_EQ(is_seen(*nas.readers()[0]), GetParam() != Kernel::tells_nothing);
}

TEST_P(AnyKernel, SomeoneWhoResumesInALongChapterIsFoundThere) {
  Simulation nas({.nas = {.seek = 300ms, .mb_per_s = 3}, .kernel = GetParam()});
  nas.shelf.add_series("A", 2, 200, ".cbz");
  const auto waits = nas.sit({"A/1.cbz", 120, 60, 1s});
  const std::size_t found_by = GetParam() == Kernel::tells_all ? 1 : 25;
  EXPECT_LT(to_ms(longest(std::span(waits).subspan(found_by))), 100);
  EXPECT_LT(to_ms(longest(waits)), 1200);
  EXPECT_EQ(nas.is_cached("A/1.cbz", 3), GetParam() != Kernel::tells_all);
  EXPECT_FALSE(nas.is_cached("A/1.cbz", 60));
}

TEST_P(AnyKernel, AWalkOverTheHeadersOfAColdVolumeIsNotSlowed) {
  const auto time_to_open = [](std::uint64_t budget_mb) {
    Simulation nas({.nas = {.seek = 150ms, .mb_per_s = 3}, .kernel = GetParam(), .budget_mb = budget_mb});
    nas.shelf.add_series("A", 2, 200, ".cbz", 1200);
    const Duration walk = nas.walk_headers("A/1.cbz");
    return to_ms(walk + nas.sit({"A/1.cbz", 100})[0]);
  };
  EXPECT_LE(time_to_open(1024), 1.1 * time_to_open(0));
}

TEST(Streams, AWalkOverHeadersIsNoReadingWhereMemoryPagesAreLarge) {
  Simulation nas({.nas = {.memory_page_bytes = 64 << 10}});
  nas.shelf.add_series("A", 1, 200, ".cbz", 180);
  nas.walk_headers("A/1.cbz");
  nas.pass(2s);
  nas.sit({"A/1.cbz", 100, 10});
  nas.pass(1s);
  ASSERT_THAT(nas.readers(), SizeIs(1));
  EXPECT_EQ(nas.readers()[0]->window.page, 109);
  EXPECT_TRUE(is_seen(*nas.readers()[0]));
  EXPECT_EQ(nas.totals().hits, 9);
}

TEST_P(AnyKernel, APlayerIsKeptAheadOfInAFilmOfAnySize) {
  Simulation nas({.nas = {.seek = 200ms}, .kernel = GetParam()});
  nas.shelf.add_series("Film", 1, 600, ".pdf", 4096);
  const auto waits = nas.sit({"Film/1.pdf", 0, 200, 1500ms});
  EXPECT_LT(to_ms(sum(std::span(waits).subspan(2))), 200);
  // Where reads cannot be seen, what the reader has passed in the last 10 s still counts as unread.
  EXPECT_LE(nas.engine->fetcher.unread_bytes(),
            (256 + (GetParam() == Simulation::Kernel::tells_nothing ? 28 : 0)) * mb);
}

TEST_P(AnyKernel, AnImportRunsDryAtAnyPace) {
  for (const Duration pace : {Duration(150ms), Duration(3s), Duration(20s)}) {
    Simulation nas({.kernel = GetParam(), .deck_mb = 0});
    nas.shelf.add_series("A", 40, 40, ".cbz", 160);
    for (int book = 1; book <= 40; ++book) {
      const std::string name = "A/" + std::to_string(book) + ".cbz";
      nas.sit({name, 0, 4, pace});
      nas.sit({name, 37, 3, pace});
    }
    nas.pass(10s);
    EXPECT_LT(nas.bytes_ahead(), 40 * 40 * (160 << 10) / 100 * 15) << to_ms(pace);
    EXPECT_THAT(nas.readers(), IsEmpty());
  }
}

TEST_P(AnyKernel, AMinuteForEachPageIsFollowedThoughIdlePagesAreReclaimed) {
  Simulation nas({.nas = {.seek = 100ms}, .kernel = GetParam(), .type = "fuse"});
  nas.shelf.add_series("A", 1, 80, ".cbz");
  std::vector<Duration> waits;
  for (std::size_t page = 0; page < 20; ++page) {
    waits.push_back(nas.sit({"A/1.cbz", page, 1, 60s})[0]);
    if (page > 0) nas.nas.evict();
  }
  EXPECT_LT(to_ms(sum(std::span(waits).subspan(1))), 10);
  EXPECT_THAT(nas.advice, IsEmpty());
  EXPECT_THAT(nas.held(), testing::ElementsAre("A/1.cbz 19"));
}

INSTANTIATE_TEST_SUITE_P(, AnyKernel, testing::Values(Kernel::tells_all, Kernel::shows_flags, Kernel::tells_nothing),
                         name_of);

TEST(Streams, AreFollowedThroughJumpsIntoWarmColdAndReadParts) {
  Simulation nas;
  nas.shelf.add_series("A", 2, 400, ".cbz", 300);
  for (const std::size_t first : {60, 110, 30, 300, 62}) {
    nas.sit({"A/1.cbz", first, 15, 700ms});
    ASSERT_THAT(nas.readers(), SizeIs(1));
    EXPECT_EQ(nas.readers()[0]->window.page, first + 14);
  }
}

TEST(Streams, AnArchivesDirectoryIsNotTakenForItsLastPage) {
  for (const Duration seek : {2ms, 30ms, 200ms}) {
    for (const double mb_per_s : {1, 10, 100}) {
      SCOPED_TRACE(testing::Message() << to_ms(seek) << " ms, " << mb_per_s << " MB/s");
      Simulation nas({.nas = {.seek = seek, .mb_per_s = mb_per_s}});
      nas.shelf.add_series("A", 2, 40, ".cbz", 150);
      // The search for a zip's directory reaches into its last page.
      for (auto& [name, item] : nas.shelf.items) {
        formats::Chapter shape = *item.shape;
        shape.opening[0].extent = {shape.attributes.size - formats::zip_tail_bytes, formats::zip_tail_bytes};
        item.shape = std::make_shared<const formats::Chapter>(std::move(shape));
      }
      for (const std::size_t page : {12, 35, 39}) {
        nas.sit({"A/1.cbz", page});
        ASSERT_THAT(nas.readers(), SizeIs(1));
        EXPECT_EQ(nas.readers()[0]->window.page, page);
        EXPECT_TRUE(nas.is_cached(page == 39 ? "A/2.cbz" : "A/1.cbz", (page + 3) % 40));
        EXPECT_EQ(nas.bytes_ahead("A/2") > 0, page != 12);
        nas.reboot();
      }
    }
  }
}

TEST(Streams, OneGlanceCostsAFewPagesAndIsSoonForgotten) {
  Simulation nas;
  nas.shelf.add_series("A", 2, 150, ".cbz", 1000);
  nas.shelf.add_series("Scans", 2, 30, "", 20'000);
  nas.sit({"A/1.cbz"});
  nas.sit({"Scans/1"});
  EXPECT_THAT(nas.readers(), SizeIs(2));
  nas.pass(9s);
  EXPECT_THAT(nas.readers(), IsEmpty());
  EXPECT_LT(nas.bytes_ahead("A"), 6 * mb);
  EXPECT_LT(nas.bytes_ahead("Scans"), 24 * mb);
}

TEST(Streams, AGridOfCoversLeavesSomethingForWhoeverThenReads) {
  Simulation nas({.nas = {.seek = 200ms}});
  nas.shelf.add_series("A", 100, 20);
  for (int chapter = 1; chapter <= 99; ++chapter) nas.sit({"A/" + std::to_string(chapter), 0, 1, 50ms, "browser"});
  EXPECT_LE(nas.bytes_ahead(), 25 * (608 << 10));
  const auto waits = nas.sit({"A/100", 0, 20, 1s, "browser"});
  EXPECT_LT(to_ms(sum(std::span(waits).subspan(2))), 10);
}

TEST(Streams, ACopyIsNoneAndIsNotSlowed) {
  for (const std::string extension : {"", ".cbz"}) {
    const auto copy = [&](std::uint64_t budget_mb) {
      Simulation nas({.nas = {.spindles = 1, .mb_per_s = 10}, .budget_mb = budget_mb});
      nas.shelf.add_series("A", 12, 20, extension);
      std::vector<std::string> chapters;
      for (const int number : {3, 1, 2, 9, 10, 4, 12, 11, 5, 6, 8, 7})
        chapters.push_back("A/" + std::to_string(number) + extension);
      const Duration took = nas.copy(chapters);
      nas.pass(10s);
      EXPECT_THAT(nas.readers(), IsEmpty());
      EXPECT_EQ(nas.engine->accesses.sweeps.count(), 1);
      EXPECT_LT(nas.totals().hits + nas.totals().misses, 100) << "of 240";
      return to_ms(took);
    };
    EXPECT_LE(copy(1024), 1.03 * copy(0)) << extension;
  }
}

TEST(Streams, ARaceThatTurnsIntoPacedReadsHasOne) {
  Simulation nas({.nas = {.seek = 100ms}});
  nas.shelf.add_series("A", 2, 100);
  nas.sit({"A/1", 0, 30, 0s});
  const auto waits = nas.sit({"A/1", 30, 30, 1s});
  EXPECT_LT(to_ms(sum(std::span(waits).subspan(2))), 10);
  nas.pass(1min);
  EXPECT_THAT(nas.readers(), SizeIs(1));
  nas.pass(10min);
  EXPECT_THAT(nas.readers(), IsEmpty());
}

TEST(Streams, AnImportOfArchivesWithoutADirectoryIsNotLookedInto) {
  Simulation nas;
  nas.shelf.add_series("A", 40, 10, ".cbr", 100);
  for (int book = 1; book <= 40; ++book) nas.sit({"A/" + std::to_string(book) + ".cbr", 0, 4, 100ms});
  EXPECT_EQ(nas.bytes_ahead("A/3") - nas.bytes_ahead("A/3."), 0);
  EXPECT_LE(nas.lookups, 12);
}

TEST(Streams, WarmingAFilmsHeadIsNotTakenForAJumpToItsStart) {
  for (const double mb_per_s : {4.0, 40.0}) {
    for (Duration pace = 300ms; pace < 1s; pace += 50ms) {
      Simulation nas({.nas = {.mb_per_s = mb_per_s}});
      nas.shelf.add_series("A", 1, 400, ".mkv", 512);
      const Simulation::Waits waits = nas.start({"A/1.mkv", 200, 30, pace});
      for (nas.pass(1s); waits->size() < 30; nas.pass(50ms)) {
        ASSERT_THAT(nas.readers(), testing::SizeIs(1));
        ASSERT_GE(nas.readers().front()->window.page, 200) << mb_per_s << " MB/s, " << to_ms(pace) << " ms";
      }
    }
  }
}

TEST(Streams, ReclaimOfHeldPagesIsNotTakenForAPlayer) {
  // With 1 MB no place is filled, so nothing has shown whether the mount drops its cache at an open.
  for (const auto& [type, deck_mb] : {std::pair("nfs", 256U), {"nfs", 1}, {"fuse", 256}, {"fuse", 1}}) {
    Simulation nas({.type = type, .deck_mb = deck_mb});
    nas.shelf.add_series("A", 1, 400, ".mkv", 256);
    const Simulation::Waits waits = nas.start({"A/1.mkv", 0, 60, 3s});
    for (nas.pass(1min); waits->size() < 60; nas.pass(7s)) {
      ASSERT_THAT(nas.readers(), SizeIs(1));
      ASSERT_LE(nas.readers().front()->window.page, waits->size() + 2) << type << deck_mb;
      nas.nas.evict();
    }
  }
}

TEST(Streams, AReaderIsFollowedThroughReclaimAtEveryTurn) {
  for (const auto& [type, deck_mb] : {std::pair("nfs", 0U), {"nfs", 1}, {"nfs", 256}, {"fuse", 1}, {"fuse", 256}}) {
    Simulation nas({.nas = {.seek = 100ms}, .type = type, .deck_mb = deck_mb});
    nas.shelf.add_series("A", 1, 80, ".cbz", 2000);
    nas.sit({"A/1.cbz", 0, 10, 2s});
    for (std::size_t page = 10; page < 50; ++page) {
      nas.nas.evict();
      nas.sit({"A/1.cbz", page, 1, 2s});
      ASSERT_EQ(nas.readers().front()->window.page, page) << type << deck_mb;
    }
  }
}

TEST(Streams, AFilmThatIsOpenAndNotReadIsSoonLeftAlone) {
  Simulation nas;
  nas.shelf.add_series("A", 1, 100, ".mkv", 512);
  nas.raise(Simulation::Event::opened, "A/1.mkv");
  nas.pass(30s);
  EXPECT_THAT(nas.readers(), IsEmpty());
  EXPECT_EQ(nas.open_files(), 0);
}

TEST(Streams, RcloneIsLeftToReadAheadInAFilmByItself) {
  Simulation nas({.type = "fuse.rclone"});
  nas.shelf.add_series("A", 1, 100, ".mkv", 512);
  nas.shelf.add_series("B", 1, 100);
  nas.sit({"A/1.mkv", 0, 20});
  EXPECT_EQ(nas.bytes_ahead(), 0);
  nas.sit({"B/1", 0, 20});
  EXPECT_GT(nas.bytes_ahead("B"), 0);
}

TEST(Streams, AMediaServersScanGetsNothing) {
  Simulation nas;
  nas.shelf.add_series("A", 30, 100, ".mkv", 512);
  for (int episode = 1; episode <= 30; ++episode) nas.sit({"A/" + std::to_string(episode) + ".mkv", 0, 4, 50ms});
  nas.pass(1min);
  EXPECT_EQ(nas.bytes_ahead(), 0);
  EXPECT_THAT(nas.held(), IsEmpty());
}

TEST(Streams, OneIsFollowedInTheMiddleOfAScan) {
  Simulation nas({.nas = {.seek = 50ms, .spindles = 2}});
  nas.shelf.add_series("Scanned", 300, 20, "", 100);
  nas.shelf.add_series("A", 3, 20);
  const auto scan = [&](int first, int last) {
    for (int chapter = first; chapter <= last; ++chapter) nas.sit({"Scanned/" + std::to_string(chapter), 0, 3, 30ms});
  };
  scan(1, 50);
  const auto waits = nas.start({"A/1", 0, 50, 1s});
  scan(51, 300);
  ASSERT_THAT(*waits, SizeIs(50));
  EXPECT_LT(to_ms(sum(std::span(*waits).subspan(12))), 10);
}

TEST(Streams, OnlyThoseOfAMountThatChangesAreForgotten) {
  Simulation nas;
  nas.shelf.disks["B"] = "/nas/B";
  for (const std::string series : {"A", "B"}) {
    nas.shelf.add_series(series, 2, 30);
    nas.sit({series + "/1", 0, 12});
  }
  nas.remount("/nas/B");
  ASSERT_THAT(nas.readers(), SizeIs(1));
  EXPECT_EQ(nas.readers()[0]->window.chapter->path.text(), "A/1");
}

}  // namespace
}  // namespace pagewarm::simulation
