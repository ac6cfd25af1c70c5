#include <fmt/core.h>

#include <thread>

#include "tests/e2e/watch/neighbour.h"

namespace pagewarm::support {
namespace {

using testing::HasSubstr;

class Beside : public testing::Test {
 protected:
  void SetUp() override {
    NEEDS_FUSE();
    nas_.emplace(Knobs{.seek = 2ms});
  }
  SlowNas& nas() { return *nas_; }
  [[nodiscard]] bool warms(const std::string& path) {
    return eventually([&] { return nas().fully_read(path); });
  }
  /// But for the headers between an archive's pages, which nobody needs warm.
  [[nodiscard]] bool warms_archive(const std::string& path) {
    return eventually([&] { return nas().bytes_read(path) >= file_size(nas().source() / path) * 95 / 100; });
  }

 private:
  std::optional<SlowNas> nas_;
};

TEST_F(Beside, AFileForEachPage) {
  make_library(nas().source(), {.chapters = 4, .pages = 8});
  const Daemon daemon({.library = nas().path(), .flags = {"--trace"}});
  nas().set({.seek = 50ms});
  std::ignore = read_file(nas().path() / "A/1/001.jpg");
  ASSERT_TRUE(warms("A/1/007.jpg") && comes_to_rest(daemon));
  EXPECT_EQ(nas().bytes_read("A/1/008.jpg"), 0);
  std::ignore = read_file(nas().path() / "A/1/002.jpg");
  ASSERT_TRUE(warms("A/2/006.jpg"));

  const api::Status status = status_of(daemon);
  EXPECT_EQ(status.readers.size(), 1);
  EXPECT_EQ(status.watch.seen, 2);
  EXPECT_EQ(status.watch.last_seen, "A/1/002.jpg");
  EXPECT_EQ(status.read_ahead.hit_rate, 0.5);
  ASSERT_TRUE(eventually([&] { return daemon.trace_lines("seen").size() == 2; }));
  EXPECT_THAT(daemon.trace_lines("seen"), testing::ElementsAre(HasSubstr(R"("A/1/001.jpg","warmed":false)"),
                                                               HasSubstr(R"("A/1/002.jpg","warmed":true)")));
}

TEST_F(Beside, ASpinUpShowsInTheSeenLine) {
  make_library(nas().source());
  const Daemon daemon({.library = nas().path(), .flags = {"--trace", "--probe-seconds", "0"}});
  Descriptor page = open_file(nas().path() / "A/1/001.jpg");
  // Two turns of the daemon's loop, so it has taken in the open before the disks begin to wake.
  ASSERT_EQ(status_of(daemon).watch.seen + status_of(daemon).watch.seen, 0);
  nas().set({.standby = 1ms, .spin_up = 500ms});
  read_a_little(page);
  page.reset();
  ASSERT_TRUE(eventually([&] { return !daemon.trace_lines("seen").empty(); }));
  EXPECT_THAT(daemon.trace_lines("seen")[0], testing::ContainsRegex(R"("firstMs":([3-9][0-9]{2}|[0-9]{4}).*"idleS":)"));
}

TEST_F(Beside, SomeoneWhoResumesInAnArchiveIsFoundAndFollowedBothWays) {
  make_archives(nas().source() / "A", 1, 100);
  const Daemon daemon({.library = nas().path(), .flags = {"--deck-mb", "0"}});
  // Into a cold part, a warm one, a cold one behind, and one that has been read.
  for (const int first : {50, 66, 20, 51}) {
    turn_pages(daemon, first, first + 3, [&](int page) { read_page_in(nas().path() / "A/1.cbz", page); }, 150ms);
    EXPECT_TRUE(eventually([&] {
      const std::vector<api::ReaderStatus> readers = status_of(daemon).readers;
      return readers.size() == 1 && readers[0].exact && std::abs(static_cast<int>(readers[0].page) - (first + 3)) <= 1;
    })) << first;
  }
  const auto is_near_the_start = [](const Operation& read) { return read.offset > 1 << 20 && read.offset < 4 << 20; };
  EXPECT_TRUE(std::ranges::none_of(nas().operations("read"), is_near_the_start));
}

TEST_F(Beside, ADaemonThatOwnsNothingStillSeesItsWarmPagesBeingRead) {
  NEEDS_ROOT();
  make_archives(nas().source() / "A", 1, 40);
  const Daemon daemon({.library = nas().path(), .user = 1234});
  nas().set({.mb_per_second = 20});
  turn_pages(daemon, 1, 6, [&](int page) { read_page_in(nas().path() / "A/1.cbz", page); }, 200ms);
  EXPECT_TRUE(eventually([&] { return status_of(daemon).readers.at(0).page == 6; }));
  const api::Status status = status_of(daemon);
  EXPECT_TRUE(status.readers.at(0).exact);
  EXPECT_GE(status.read_ahead.hits, 3);
  EXPECT_EQ(status.storage.at(0).sees_cache, false);
}

TEST_F(Beside, ADaemonThatOwnsNothingCountsItsHitsOnAQuickLinkToo) {
  NEEDS_ROOT();
  make_archives(nas().source() / "A", 1, 40);
  const Daemon daemon({.library = nas().path(), .user = 1234});
  nas().set({.mb_per_second = 1000});
  turn_pages(daemon, 1, 16, [&](int page) { read_page_in(nas().path() / "A/1.cbz", page); }, 200ms);
  EXPECT_TRUE(eventually([&] { return status_of(daemon).read_ahead.hits >= 8; }));
}

TEST_F(Beside, KavitaExtractsThreeChaptersAndNeedsTheOneAfter) {
  make_archives(nas().source() / "A", 9, 20);
  const Daemon daemon({.library = nas().path()});
  nas().set({.mb_per_second = 10});
  for (const char* archive : {"A/5.cbz", "A/6.cbz", "A/4.cbz"}) {
    const Descriptor file = open_file(nas().path() / archive);
    std::array<char, 64 << 10> bytes;
    for (int reads = 1; read(file.get(), bytes.data(), bytes.size()) > 0; ++reads) {
      // On a starved machine the copy could be over before the daemon has looked, and a cached file tells nothing.
      if (reads == 8) {
        ASSERT_TRUE(eventually([&] { return has_reader_in(status_of(daemon), archive); }));
      }
    }
  }
  ASSERT_TRUE(warms_archive("A/7.cbz"));
  // A fourth chapter with no rest before it would be a copy.
  ASSERT_TRUE(eventually([&] { return !status_of(daemon).deck.empty(); }));
  EXPECT_EQ(nas().bytes_read("A/8.cbz") + nas().bytes_read("A/3.cbz"), 0);
  std::ignore = read_file(nas().path() / "A/7.cbz");
  EXPECT_TRUE(warms_archive("A/8.cbz"));
}

TEST_F(Beside, WhereWarmingDoesNotHelpItStopsAndSaysSoEverywhere) {
  make_library(nas().source(), {.chapters = 1, .pages = 60});
  const Daemon daemon({.library = nas().path()});
  nas().set({.seek = 60ms, .keep_cache = false});
  turn_pages(daemon, 1, 9,
             [&](int page) { std::ignore = read_file(nas().path() / fmt::format("A/1/{:03}.jpg", page)); });
  const api::Status status = status_of(daemon);
  EXPECT_EQ(status.storage.at(0).helps, "own-readers");
  EXPECT_EQ(status.read_ahead.hits, 0);
  EXPECT_EQ(nas().bytes_read("A/1/030.jpg"), 0);
  const std::string advice = status.storage.at(0).advice.value();
  EXPECT_TRUE(daemon.logs(advice));
  EXPECT_THAT(daemon.command({"status"}).out, HasSubstr(advice));
  EXPECT_THAT(daemon.command({"doctor", "--json"}).out, AllOf(HasSubstr(advice), Not(HasSubstr("may help"))));
}

TEST_F(Beside, ADocumentReadOnceAndWhole) {
  for (const char* name : {"A/1.pdf", "A/2.epub"}) write_file(nas().source() / name, page_bytes(name, 1 << 20));
  const Daemon daemon({.library = nas().path()});
  std::ignore = read_file(nas().path() / "A/1.pdf");
  EXPECT_TRUE(warms("A/2.epub"));
}

TEST_F(Beside, FourReadersAtOnce) {
  make_library(nas().source(), {.series = 3, .chapters = 6});
  const Daemon daemon({.library = nas().path()});
  for (const char* page : {"001.jpg", "002.jpg", "003.jpg"}) {
    for (const char* chapter : {"A/1", "A/4", "B/2", "C/5"}) std::ignore = read_file(nas().path() / chapter / page);
    std::this_thread::sleep_for(250ms);  // The readers look at their pages.
  }
  EXPECT_TRUE(warms("A/2") && warms("A/5") && warms("B/3") && warms("C/6"));
  EXPECT_EQ(status_of(daemon).readers.size(), 4);
}

TEST_F(Beside, AScanOfCoversIsTracedAndNotChased) {
  make_library(nas().source(), {.series = 10, .chapters = 10, .pages = 10, .page_size = 4096});
  const Daemon daemon({.library = nas().path(), .flags = {"--trace"}});
  for (int each = 0; each < 100; ++each) {
    std::ignore = read_file(nas().path() / fmt::format("{:c}/{}/001.jpg", 'A' + each / 10, each % 10 + 1));
  }
  ASSERT_TRUE(eventually(
      [&] { return std::ranges::any_of(daemon.trace_lines("scan"), testing::Matches(HasSubstr("foreign"))); }));
  const api::Status status = status_of(daemon);
  EXPECT_LE(status.read_ahead.warmed_bytes, 100 * 4096);
  EXPECT_EQ(status.watch.sweeps, 1);
}

TEST_F(Beside, GrepIsNotChasedAndAReaderAfterItIsFollowed) {
  make_library(nas().source(), {.series = 5, .chapters = 8, .pages = 5, .page_size = 4096});
  const Daemon daemon({.library = nas().path()});
  EXPECT_EQ(run({"grep", "-r", "no page holds this", nas().path()}).status, 1);
  ASSERT_TRUE(eventually([&] { return status_of(daemon).watch.sweeps == 1; }));
  EXPECT_LE(nas().bytes_read(), 200 * 4096 * 11 / 10);
  EXPECT_TRUE(follows_reader(daemon, nas().path(), "C/3"));
}

TEST_F(Beside, TheDaemonsOwnReadsAreNoNeighbours) {
  make_library(nas().source(), {.chapters = 4});
  make_archives(nas().source() / "B", 4, 8);
  make_chapter(nas().source() / "Last/1", 2);
  const Daemon daemon({.library = nas().path(), .flags = {"--trace", "--probe-seconds", "1"}});
  for (int page = 1; page <= 5; ++page) {
    ASSERT_EQ(daemon.get(fmt::format("/files/A/1/00{}.jpg", page)).status, 200);
    ASSERT_EQ(daemon.get(fmt::format("/files/B/1.cbz/00{}.jpg", page), {{"User-Agent", "another"}}).status, 200);
    look_at_the_page();
  }
  ASSERT_TRUE(warms("A/2") && warms_archive("B/2.cbz") && comes_to_rest(daemon));

  // Events come in order, so once this one is in, all of the daemon's own are.
  std::ignore = read_file(nas().path() / "Last/1/001.jpg");
  ASSERT_TRUE(eventually([&] { return status_of(daemon).watch.last_seen == "Last/1/001.jpg"; }));
  EXPECT_EQ(status_of(daemon).watch.seen, 1);
}

TEST_F(Beside, TwoDaemonsDoNotSetEachOtherOff) {
  make_library(nas().source(), {.chapters = 5});
  make_chapter(nas().source() / "Last/1", 2);
  const Daemon one({.library = nas().path()}), other({.library = nas().path()});
  std::ignore = read_file(nas().path() / "A/1/001.jpg");
  ASSERT_TRUE(warms("A/2/001.jpg") && comes_to_rest(one) && comes_to_rest(other));

  std::ignore = read_file(nas().path() / "Last/1/001.jpg");
  for (const Daemon* daemon : {&one, &other}) {
    ASSERT_TRUE(eventually([&] { return status_of(*daemon).watch.last_seen == "Last/1/001.jpg"; }));
    EXPECT_EQ(status_of(*daemon).watch.seen, 2);
  }
  EXPECT_EQ(nas().bytes_read("A/3"), 0);
}

TEST(Watching, CanBeTurnedOff) {
  const Scratch library;
  const Daemon daemon({.library = make_library(library.path()), .flags = {"--no-watch"}});
  EXPECT_FALSE(status_of(daemon).watch.on);
  EXPECT_EQ(status_of(daemon).watch.watches, 0);
}

}  // namespace
}  // namespace pagewarm::support
