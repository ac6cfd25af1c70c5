#include <gmock/gmock.h>

#include <csignal>

#include "tests/e2e/watch/neighbour.h"

namespace pagewarm::support {
namespace {

using testing::HasSubstr;

class OnDeck : public testing::Test {
 protected:
  void SetUp() override {
    NEEDS_FUSE();
    nas_.emplace();
    make_archives(nas_->source() / "A", 2, 40);
    make_chapter(nas_->source() / "B/1", 5);
    start();
  }

  void start(const Arguments& flags = {"--trace", "--probe-seconds", "0"}) {
    daemon_.emplace(DaemonOptions{.library = nas_->path(), .flags = flags, .data = data_.path()});
  }

  bool holds(const std::string& chapter, std::uint64_t page) {
    return eventually([&] {
      return std::ranges::any_of(status_of(*daemon_).deck, [&](const api::PlaceStatus& place) {
        return place.chapter == chapter && place.page == page && place.held > 0 && !place.problem;
      });
    });
  }

  /// Whether the page comes from memory, after all that can be dropped from that has been.
  bool survives_eviction(const std::string& archive, int page) {
    posix_fadvise(open_file(nas_->path() / archive).get(), 0, 0, POSIX_FADV_DONTNEED);
    const auto own_reads = [&] { return std::ranges::count(nas_->operations("read"), gettid(), &Operation::thread); };
    const auto before = own_reads();
    read_page_in(nas_->path() / archive, page);
    return own_reads() == before;
  }

  const Scratch data_;
  std::optional<SlowNas> nas_;
  std::optional<Daemon> daemon_;
};

TEST_F(OnDeck, APlaceIsHeldAndOutlastsAKillAndAReboot) {
  turn_pages(*daemon_, 3, 14, [&](int page) { read_page_in(nas_->path() / "A/1.cbz", page); }, 300ms);
  ASSERT_TRUE(holds("A/1.cbz", 14));
  EXPECT_TRUE(eventually([&] { return !daemon_->trace_lines("deck").empty(); }));
  EXPECT_THAT(daemon_->get("/metrics").body, HasSubstr("\npagewarm_deck_places 1\n"));
  const api::Totals totals = status_of(*daemon_).totals;
  // It returns once all that has changed is saved.
  ASSERT_EQ(daemon_->command({"deck", "add", "B"}).status, 0);

  daemon_->stop(SIGKILL);
  nas_->unmount();
  daemon_.emplace(DaemonOptions{.library = nas_->path(), .data = data_.path()});
  EXPECT_TRUE(eventually([&] {
    const std::vector<api::PlaceStatus> deck = status_of(*daemon_).deck;
    return deck.size() == 2 && deck[1].problem.value_or("").find("mounted") != std::string::npos;
  }));
  nas_->mount();
  ASSERT_TRUE(holds("A/1.cbz", 14));
  EXPECT_TRUE(survives_eviction("A/1.cbz", 15));
  EXPECT_EQ(status_of(*daemon_).totals.since, totals.since);
  EXPECT_GE(status_of(*daemon_).totals.hits, totals.hits);
  EXPECT_GT(totals.hits, 5);
}

TEST_F(OnDeck, PlacesAreAddedAndRemovedByHand) {
  EXPECT_THAT(daemon_->command({"deck"}).out, HasSubstr("Nothing is on deck"));
  EXPECT_THAT(daemon_->command({"deck", "add", "A"}).out, HasSubstr("A/1.cbz: page 1, "));
  EXPECT_THAT(daemon_->command({"deck", "add", nas_->path() / "B/1/003.jpg", "--json"}).out,
              HasSubstr(R"("chapter":"B/1","page":3,)"));
  ASSERT_TRUE(holds("A/1.cbz", 1) && holds("B/1", 3));
  EXPECT_EQ(nas_->bytes_read("A/2.cbz"), 0);

  EXPECT_THAT(daemon_->command({"deck", "add", "C"}).err, HasSubstr("not in the library"));
  EXPECT_EQ(daemon_->command({"deck", "remove", "A"}).status, 0);
  EXPECT_THAT(daemon_->command({"deck", "remove", "A"}).err, HasSubstr("nothing of A is on deck"));
  EXPECT_TRUE(eventually([&] { return !survives_eviction("A/1.cbz", 2); }));

  ASSERT_EQ(daemon_->stop(), 0);
  start({"--deck-mb", "0"});
  EXPECT_THAT(daemon_->command({"deck", "add", "A"}).err, HasSubstr("the deck is off"));
  ASSERT_EQ(daemon_->stop(), 0);
  start();
  EXPECT_TRUE(holds("B/1", 3));
}

TEST_F(OnDeck, ADamagedFileIsSetAsideAndStopsNothing) {
  ASSERT_EQ(daemon_->stop(), 0);
  write_file(data_ / "deck.json", "{\"places\": [");
  start();
  EXPECT_TRUE(daemon_->logs("It is kept as"));
  EXPECT_EQ(read_file(data_ / "deck.json.unreadable"), "{\"places\": [");
  EXPECT_EQ(daemon_->command({"deck", "add", "B"}).status, 0);
}

TEST(OnDeckOfALocalDisk, FollowsFilesThatAreReplacedDeletedOrAdded) {
  const Scratch library;
  make_archives(library / "A", 1, 4);
  make_chapter(library / "Other/1", 1);
  const Daemon daemon({.library = library.path()});
  const auto comes_to_hold = [&](std::uint64_t pages) {
    return eventually([&] {
      const api::PlaceStatus added = status_of(daemon).deck.at(0);
      return added.added && added.problem.has_value() == (pages == 0) && added.held / archived_page_bytes == pages;
    });
  };
  daemon.command({"deck", "add", "A"});
  EXPECT_TRUE(comes_to_hold(4));
  make_archives(library / "A", 1, 2);
  EXPECT_TRUE(comes_to_hold(2));
  std::filesystem::copy(library / "A/1.cbz", library / "A/2.cbz");
  EXPECT_TRUE(comes_to_hold(4));
  std::filesystem::remove_all(library / "A");
  EXPECT_TRUE(comes_to_hold(0));
  make_archives(library / "A", 1, 3);
  EXPECT_TRUE(comes_to_hold(3));
}

}  // namespace
}  // namespace pagewarm::support
