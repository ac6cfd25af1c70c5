#include <future>
#include <map>

#include "readahead/storage/cache_helper.h"
#include "readahead/storage/system_storage.h"
#include "tests/e2e/deck/on_deck.h"
#include "tests/support/fake_storage.h"
#include "tests/support/json.h"
#include "tests/support/old_kernel.h"

namespace pagewarm::support {
namespace {

using testing::HasSubstr;

TEST(Holding, ALongOpeningTakesAFewSocketsOfTheUsualSize) {
  NEEDS_FUSE();
  constexpr std::uint64_t step = 1 << 20, size = 150 * step;
  SlowNas nas;
  write_file(nas.source() / "a.mkv", "");
  resize_file(nas.source() / "a.mkv", size);
  storage::SystemStorage storage({.folders = {nas.path()}});
  storage::CacheHelper helper(storage, program("pagewarmd"));
  const std::shared_ptr<storage::File> file = storage.open(path_of("a.mkv")).value();
  const auto bytes_evicted = [&] {
    file->evict({0, size});
    nas.forget_operations();
    EXPECT_TRUE(file->warm({0, size}));
    return nas.bytes_read();
  };

  storage::HeldPages held{.send_buffer_bytes = 212'992};
  for (std::uint64_t at = 0; at < size; at += step)
    ASSERT_TRUE(file->warm({at, step}) && helper.hold(*file, {at, step}, held));
  EXPECT_THAT(held.sockets.size(), testing::AllOf(testing::Le(8), testing::Ge(getpagesize() == 4096 ? 2 : 1)));
  EXPECT_EQ(bytes_evicted(), 0);
  held = {};
  EXPECT_GT(bytes_evicted(), size / 2);
}

TEST(Holding, WhatHasLeftTheCacheIsNotReadJustToHoldIt) {
  NEEDS_FUSE();
  constexpr storage::Extent all{0, 100'000};
  SlowNas nas;
  write_file(nas.source() / "a.mkv", std::string(all.length, 'x'));
  storage::SystemStorage storage({.folders = {nas.path()}});
  storage::CacheHelper helper(storage, program("pagewarmd"));
  const std::shared_ptr<storage::File> file = storage.open(path_of("a.mkv")).value();
  storage::HeldPages held;
  EXPECT_FALSE(helper.hold(*file, all, held, /*only_if_cached=*/true));
  EXPECT_EQ(nas.bytes_read(), 0);
  ASSERT_TRUE(file->warm(all));
  EXPECT_TRUE(helper.hold(*file, all, held, /*only_if_cached=*/true));
}

/// Whether each read ahead since the profiler's start has had its hold tried.
bool holds_have_caught_up(const Daemon& daemon) {
  std::map<std::string, int> counts;
  const Json table = json_of(daemon.get("/api/profiler/hotspots"));
  for (const Json& row : table["hotspots"]) counts[row["name"]] = row["count"];
  return counts["hold"] >= counts["touch"] + counts["fill"];
}

TEST(Holding, AWarmedPageStaysUntilItIsAskedFor) {
  NEEDS_FUSE();
  constexpr std::uint64_t size = 300'000;
  SlowNas nas({.seek = 5ms});
  make_library(nas.source(), {.series = 1, .chapters = 1, .pages = 8, .page_size = size});
  storage::SystemStorage storage({.folders = {nas.path()}});
  // Opened before anything watches, so that it passes for no reader.
  const std::shared_ptr<storage::File> page = storage.open(path_of("A/1/006.jpg")).value();
  const auto outlives_eviction = [&] {
    page->evict({0, 2 * size});
    nas.forget_operations();
    return page->warm({0, size}) && nas.bytes_read() == 0;
  };

  const Daemon daemon({.library = nas.path()});
  ASSERT_EQ(daemon.post("/api/profiler/start").status, 200);
  ASSERT_EQ(daemon.post("/api/ahead", R"({"path": "A/1/001.jpg"})").status, 202);
  ASSERT_TRUE(eventually([&] {
    const api::ReadAheadStatus ahead = status_of(daemon).read_ahead;
    return nas.fully_read("A/1/006.jpg") && ahead.queue == 0 && ahead.in_flight == 0 && holds_have_caught_up(daemon);
  }));
  ASSERT_EQ(daemon.get("/files/A/1/cover.jpg").status, 404);
  EXPECT_TRUE(outlives_eviction());
  ASSERT_EQ(daemon.get("/files/A/1/006.jpg").status, 200);
  EXPECT_TRUE(eventually([&] { return !outlives_eviction(); }));
}

TEST(Holding, IsNotClaimedOnAQuickMountThatDropsItsCacheThoughTheKernelDoesNotTell) {
  NEEDS_FUSE();
  const auto try_on_an_old_kernel = [](bool keep_cache) {
    SlowNas nas({.keep_cache = keep_cache});
    make_chapter(nas.source() / "A/1", 2, 10'000);
    ASSERT_TRUE(refuse_calls({cachestat_call}, ENOSYS));
    const Daemon daemon({.library = nas.path()});
    ASSERT_EQ(daemon.put("/api/deck/A", "{}").status, 204);
    if (keep_cache) {
      EXPECT_TRUE(deck_comes_to(daemon, {"A/1 page 1"}));
      return;
    }
    EXPECT_TRUE(eventually([&] { return daemon.command({"deck"}).out.find("dropped a held") != std::string::npos; }));
    EXPECT_EQ(status_of(daemon).read_ahead.deck_held_bytes, 0);
  };
  for (const bool keep_cache : {true, false}) std::async(std::launch::async, try_on_an_old_kernel, keep_cache).get();
}

TEST(Holding, GoesAsFarAsTheDescriptorsDoAndTheLimitIsNamed) {
  constexpr int series = 80, limit = 256;
  const Scratch library;
  for (int each = 0; each < series; ++each) make_chapter(library / fmt::format("{}/1", each), 1, 1000);
  const Daemon daemon({.library = library.path(), .descriptor_limit = limit});
  ASSERT_EQ(daemon.put("/api/deck/0", "{}").status, 204);
  EXPECT_THAT(daemon.command({"doctor"}).out, Not(HasSubstr("descriptors")));

  for (int each = 1; each < series; ++each) ASSERT_EQ(daemon.put(fmt::format("/api/deck/{}", each), "{}").status, 204);
  const auto is_held = [](const api::PlaceStatus& place) { return place.held > 0; };
  EXPECT_TRUE(eventually([&] {
    return std::cmp_equal(std::ranges::count_if(status_of(daemon).deck, is_held), api::deck_descriptors(limit));
  }));
  EXPECT_TRUE(
      eventually([&] { return daemon.command({"deck"}).out.find("share of descriptors") != std::string::npos; }));
  EXPECT_THAT(daemon.command({"doctor"}).out,
              testing::ContainsRegex("warning +deck +[^\n]*only 256 descriptors[^\n]*ulimit"));
  EXPECT_EQ(daemon.get("/files/0/1/001.jpg").status, 200);
}

}  // namespace
}  // namespace pagewarm::support
