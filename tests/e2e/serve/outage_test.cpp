#include <gmock/gmock.h>

#include <deque>

#include "tests/support/json.h"
#include "tests/support/skip.h"
#include "tests/support/slow_nas.h"

namespace pagewarm::support {
namespace {

class Outage : public testing::Test {
 protected:
  void SetUp() override {
    NEEDS_FUSE();
    nas_.emplace(Knobs{.attributes = 0s});
    make_library(nas_->source());
  }

  void start(Arguments flags) { daemon_.emplace(DaemonOptions{.library = nas_->path(), .flags = std::move(flags)}); }
  [[nodiscard]] bool serves(const std::string& page) const {
    return daemon_->get("/files/" + page).body == read_file(nas_->source() / page);
  }

  std::optional<SlowNas> nas_;
  std::optional<Daemon> daemon_;
};

TEST_F(Outage, AHangTimesOutAndThenPasses) {
  start({"--storage-timeout", "1"});
  nas_->set({.hang = true});
  const Reply reply = daemon_->get("/files/A/1/001.jpg");
  EXPECT_EQ(reply.status, 504);
  EXPECT_THAT(reply.body, testing::HasSubstr("--storage-timeout"));
  EXPECT_EQ(daemon_->get("/api/list/A").status, 504);
  ASSERT_TRUE(daemon_->logs("are failing"));
  EXPECT_EQ(daemon_->log().find("are failing"), daemon_->log().rfind("are failing"));
  nas_->set({});
  EXPECT_TRUE(eventually([&] { return serves("A/1/001.jpg"); }));
}

TEST_F(Outage, AHungRootBlocksOnlyTheRequestsThatNeedIt) {
  const Scratch other;
  start({"--library", make_library(other / "local")});
  nas_->set({.hang = true});
  std::deque<HttpClient> stuck;
  const std::string page = "/files/" + nas_->path().filename().string() + "/A/1/001.jpg";
  for (int client = 0; client < 100; ++client) stuck.emplace_back(daemon_->port()).send({.target = page});

  EXPECT_EQ(daemon_->get("/files/local/A/1/001.jpg").status, 200);
  EXPECT_EQ(daemon_->get("/api/list/").status, 200);
  EXPECT_EQ(daemon_->get("/api/status").status, 200);
  while (stuck.size() > 50) stuck.pop_back();
  nas_->set({});
  for (HttpClient& client : stuck) EXPECT_EQ(client.receive().status, 200);
}

TEST_F(Outage, SigtermFlushesTheTraceAndLeavesEvenInAHang) {
  start({"--trace"});
  ASSERT_TRUE(serves("A/1/001.jpg"));
  nas_->set({.hang = true});
  HttpClient stuck(daemon_->port());
  stuck.send({.target = "/files/A/2/005.jpg"});
  ASSERT_EQ(daemon_->get("/healthz").status, 200);
  EXPECT_EQ(daemon_->stop(), 0);
  EXPECT_EQ(await_event(*daemon_, "req", {{"path", "/files/A/2/005.jpg"}})["status"], 503);
  EXPECT_EQ(stuck.receive().status, 503);

  const Daemon successor({.library = nas_->source(), .data = daemon_->data()});
  EXPECT_EQ(successor.get("/files/A/2/005.jpg").status, 200);
}

TEST_F(Outage, ReadErrorsAndStaleHandlesAreA502ThatPasses) {
  start({});
  for (const auto& [knobs, page] :
       {std::pair{Knobs{.read_errors = true}, "A/1/001.jpg"}, {{.stale = true}, "A/2/004.jpg"}}) {
    nas_->set(knobs);
    const Reply reply = daemon_->get(std::string("/files/") + page);
    EXPECT_EQ(reply.status, 502) << page;
    EXPECT_TRUE(json_of(reply).contains("error"));
    nas_->set({});
    EXPECT_TRUE(eventually([&] { return serves(page); })) << page;
  }
}

TEST_F(Outage, AHandleThatWentStaleIsNotSharedWithLaterRequests) {
  write_file(nas_->source() / "big.pdf", page_bytes("big", 16 << 20));
  start({"--no-read-ahead"});
  HttpClient holder(Socket(daemon_->port(), 4096));
  holder.send({.target = "/files/big.pdf"});
  ASSERT_FALSE(holder.socket().receive().empty());
  nas_->set({.stale = true});
  EXPECT_EQ(daemon_->get("/files/A/1/001.jpg").status, 502);
  nas_->set({});
  EXPECT_TRUE(serves("big.pdf"));
}

TEST_F(Outage, AFileCutShortWhileItIsSentIsNeverPassedOffAsWhole) {
  write_file(nas_->source() / "big.pdf", page_bytes("big", 16 << 20));
  start({"--no-read-ahead"});
  HttpClient client(Socket(daemon_->port(), 4096));
  client.send({.target = "/files/big.pdf"});
  ASSERT_TRUE(eventually([&] { return nas_->bytes_read("big.pdf") > 0; }));
  std::filesystem::resize_file(nas_->source() / "big.pdf", 8 << 20);
  const Reply reply = client.receive();
  EXPECT_EQ(reply.status, 200);
  EXPECT_FALSE(reply.complete);
}

TEST_F(Outage, ReadAheadResumesAfterARemount) {
  start({"--deck-mb", "0"});  // The deck would read the next chapter too.
  ASSERT_TRUE(serves("A/1/001.jpg"));
  ASSERT_TRUE(eventually([&] { return nas_->fully_read("A/1"); }));
  nas_->unmount();
  EXPECT_EQ(daemon_->get("/files/A/1/002.jpg").status, 502);
  nas_->forget_operations();  // Read-ahead may use the new mount as soon as it is there.
  nas_->mount();
  ASSERT_TRUE(eventually([&] { return serves("A/1/002.jpg"); }));
  // The daemon may hear of the new mount only now, and then starts afresh with this reader.
  for (const char* page : {"A/1/003.jpg", "A/1/004.jpg", "A/1/005.jpg"}) {
    look_at_the_page();
    EXPECT_TRUE(serves(page));
  }
  EXPECT_TRUE(eventually([&] { return nas_->fully_read("A/2"); }));
}

}  // namespace
}  // namespace pagewarm::support
