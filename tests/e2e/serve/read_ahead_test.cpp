#include <gmock/gmock.h>

#include "tests/support/archive_maker.h"
#include "tests/support/json.h"
#include "tests/support/skip.h"
#include "tests/support/slow_nas.h"

namespace pagewarm::support {
namespace {

class ReadAhead : public testing::Test {
 protected:
  void SetUp() override { NEEDS_FUSE(); }

  void start(const Knobs& knobs, const LibraryShape& shape, Variables variables = {}) {
    nas_.emplace(knobs);
    make_library(nas_->source(), shape);
    daemon_.emplace(DaemonOptions{
        .library = nas_->path(), .flags = {"--trace", "--probe-seconds", "0"}, .variables = std::move(variables)});
  }

  [[nodiscard]] Json status() const { return json_of(daemon_->get("/api/status")); }

  /// Waits until a reader has come and all that it asked for has been done.
  [[nodiscard]] bool leads_by(int pages) const {
    return eventually([&] { return status()["readers"][0]["leadPages"] == pages; });
  }

  std::optional<SlowNas> nas_;
  std::optional<Daemon> daemon_;
};

TEST_F(ReadAhead, EachPageEarnsSixMoreOnIntoTheNextChapter) {
  start({.seek = 5ms}, {.series = 2, .chapters = 3, .pages = 8, .page_size = 300'000});
  daemon_->get("/files/A/1/001.jpg");
  ASSERT_TRUE(leads_by(6));
  look_at_the_page();
  daemon_->get("/files/A/1/002.jpg");
  const Json batch = await_event(*daemon_, "ahead", {{"tag", "A/2"}});
  EXPECT_EQ(batch["files"], 6);
  EXPECT_EQ(batch["done"], 6);
  EXPECT_EQ(batch["replaced"], false);
  EXPECT_TRUE(nas_->fully_read("A/1"));
  EXPECT_EQ(nas_->bytes_read("A/2/007.jpg") + nas_->bytes_read("B"), 0);
  EXPECT_EQ(status()["readAhead"]["hitRate"], 0.5);
  await_event(*daemon_, "page", {{"page", 2}, {"hit", true}});
}

TEST_F(ReadAhead, AWarmPageIsLookedUpAgainJustBeforeItsTurn) {
  start({.attributes = 0s}, {.series = 1, .chapters = 1, .pages = 8});
  daemon_->get("/files/A/1/001.jpg");
  ASSERT_TRUE(leads_by(6));
  await_event(*daemon_, "ahead");
  nas_->forget_operations();
  daemon_->get("/files/A/1/002.jpg");
  EXPECT_TRUE(
      eventually([&] { return std::ranges::count(nas_->operations("stat"), "A/1/003.jpg", &Operation::path) > 0; }));
}

TEST_F(ReadAhead, AProgramCanSayWhereItsReaderIs) {
  start({}, {.chapters = 3, .pages = 8});
  EXPECT_EQ(daemon_->post("/api/ahead", R"({"path": "A/2/006.jpg", "reader": "tablet"})").status, 202);
  ASSERT_TRUE(leads_by(10));
  EXPECT_TRUE(nas_->fully_read("A/2/006.jpg"));
  EXPECT_TRUE(nas_->fully_read("A/3"));
  EXPECT_EQ(nas_->bytes_read("A/2/001.jpg"), 0);
}

TEST_F(ReadAhead, AGridOfCoversStartsNextToNothing) {
  start({}, {.series = 26, .chapters = 1, .pages = 10});
  HttpClient grid(daemon_->port());
  for (char series = 'A'; series < 'Z'; ++series) grid.send({.target = std::string("/files/") + series + "/1/001.jpg"});
  for (char series = 'A'; series < 'Z'; ++series) ASSERT_EQ(grid.receive().status, 200);
  daemon_->post("/api/ahead", R"({"path": "Z/1", "reader": "another"})");
  await_event(*daemon_, "ahead", {{"tag", "Z/1"}});
  const std::size_t unasked_pages = (nas_->bytes_read() - nas_->bytes_read("Z")) / LibraryShape{}.page_size - 25;
  EXPECT_LE(unasked_pages, 24);
}

TEST_F(ReadAhead, KeepsToItsBudget) {
  start({}, {.pages = 30, .page_size = 256 << 10}, {{"READ_AHEAD_MB", "2"}});
  daemon_->post("/api/ahead", R"({"path": "A/1"})");
  await_event(*daemon_, "ahead", {{"tag", "A/1"}});
  EXPECT_GE(nas_->bytes_read(), 1 << 20);
  EXPECT_LE(nas_->bytes_read("A/1"), 2 << 20);
}

TEST_F(ReadAhead, CanBeTurnedOffForAllOrForOneRequest) {
  for (const bool for_all : {true, false}) {
    start({}, {}, {{"READ_AHEAD", for_all ? "0" : "1"}});
    for (const char* page : {"/files/A/1/001.jpg", "/files/A/1/002.jpg"}) {
      daemon_->get(page, {{"X-Read-Ahead", for_all ? "1" : "0"}});
    }
    await_event(*daemon_, "req", {{"path", "/files/A/1/002.jpg"}});
    EXPECT_EQ(nas_->bytes_read(), 2 * LibraryShape{}.page_size);
    daemon_.reset();
  }
}

TEST_F(ReadAhead, WhereEveryOpenDropsTheCacheAPageIsSentFromTheDescriptorThatWarmedIt) {
  start({.keep_cache = false}, {.chapters = 1});
  daemon_->post("/api/ahead", R"({"path": "A/1"})");
  ASSERT_TRUE(leads_by(4));
  await_event(*daemon_, "ahead");
  nas_->forget_operations();
  EXPECT_EQ(daemon_->get("/files/A/1/001.jpg").body, read_file(nas_->source() / "A/1/001.jpg"));
  EXPECT_THAT(nas_->operations("open"), testing::IsEmpty());
}

TEST_F(ReadAhead, ARequestThatIsNeverReadHoldsUpNoOtherInItsArchive) {
  start({}, {});
  write_file(nas_->source() / "A/3.cbz",
             make_zip({{"1.jpg", page_bytes("1", 8 << 20)}, {"2.jpg", page_bytes("2", 1000)}}));
  HttpClient idle(Socket(daemon_->port(), 4096));
  idle.send({.target = "/files/A/3.cbz/1.jpg", .headers = {{"X-Read-Ahead", "0"}}});
  ASSERT_FALSE(idle.socket().receive().empty());
  EXPECT_EQ(daemon_->get("/files/A/3.cbz/2.jpg").body, page_bytes("2", 1000));
}

}  // namespace
}  // namespace pagewarm::support
