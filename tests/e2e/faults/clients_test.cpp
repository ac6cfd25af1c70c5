#include <fmt/core.h>

#include <deque>

#include "tests/e2e/faults/memory_cap.h"
#include "tests/support/archive_maker.h"
#include "tests/support/faults/resources.h"
#include "tests/support/skip.h"
#include "tests/support/slow_nas.h"

namespace pagewarm::support {
namespace {

class Clients : public UnderMemoryCap {
 protected:
  [[nodiscard]] std::size_t descriptors() { return footprint_of(daemon_->process().pid()).descriptors; }

  /// Fewer where the machine allows few descriptors.
  [[nodiscard]] std::size_t crowd_of(std::size_t wanted) const { return std::min(wanted, max_descriptors_ / 4); }

  /// No connection is left but the one that asks, and no descriptors but some pipes that are kept for the next page.
  void expect_to_let_go(std::size_t descriptors_before) {
    constexpr std::size_t kept = 2 * 48 + 8;
    EXPECT_TRUE(eventually([&] { return serves("B/2/001.jpg") && status().connections == 1; }));
    EXPECT_TRUE(eventually([&] { return descriptors() <= descriptors_before + kept; })) << descriptors();
  }

  const std::size_t max_descriptors_ = raise_descriptor_limit();
};

TEST_F(Clients, TenThousandMayIdleAndTheNextIsToldTheLimit) {
  start();
  const std::size_t before = descriptors();
  const std::size_t limit =
      std::min<std::size_t>(10'000, std::max(max_descriptors_ / 2 + 2048, max_descriptors_) - 2048);
  std::deque<HttpClient> idle;
  while (idle.size() < limit) {
    // Each makes a request, since one that never has is closed after 10 s.
    const std::size_t first = idle.size();
    while (idle.size() < std::min(limit, first + 250)) idle.emplace_back(daemon_->port()).send({.target = "/healthz"});
    for (std::size_t at = first; at < idle.size(); ++at) ASSERT_EQ(idle[at].receive().status, 200) << at;
  }
  for (int again = 0; again < 3; ++again) {
    const Reply refused = daemon_->get("/healthz");
    EXPECT_EQ(refused.status, 503);
    EXPECT_THAT(refused.body, HasSubstr("limit of " + std::to_string(limit) + " connections"));
  }
  EXPECT_TRUE(idle.back().get("/files/A/1/001.jpg").body == read_file(library_ / "A/1/001.jpg"));
  EXPECT_TRUE(answers_commands());
  EXPECT_EQ(times_said("refusing connections"), 1);
  for (HttpClient& client : idle) client.socket().abort();  // A close would hold its port for a minute.
  expect_to_let_go(before);
}

TEST_F(Clients, HeadersThatComeAByteAtATimeGetTenSeconds) {
  start();
  const SteadyReader reader(*daemon_, library_);
  HttpClient finishes(daemon_->port());
  for (const char byte : std::string_view("GET /files/A/2/001.jpg HTTP/1.1\r\nHost: localhost\r\n\r\n")) {
    finishes.socket().send({&byte, 1});
    std::this_thread::sleep_for(1ms);
  }
  EXPECT_TRUE(finishes.receive().body == read_file(library_ / "A/2/001.jpg"));

  const TimePoint began = Clock::now();
  std::deque<Socket> endless;
  while (endless.size() < 100) endless.emplace_back(daemon_->port()).send("GET / HTTP/1.1\r\nPadding: ");
  std::string answer;
  while ((answer = endless.front().receive(200ms)).empty() && Clock::now() - began < patience) {
    for (Socket& socket : endless) socket.send("x");
  }
  EXPECT_THAT(answer, AllOf(HasSubstr(" 408 "), HasSubstr("over 10 s")));
  EXPECT_GE(Clock::now() - began, 10s);
  EXPECT_TRUE(reader.goes_on());
  EXPECT_TRUE(eventually([&] { return status().connections == 3; }));
}

TEST_F(Clients, ReadersThatNeverReadHoldUpNobody) {
  write_file(library_ / "C/1/1.jpg", page_bytes("large", 4 << 20));
  start();
  const std::size_t before = descriptors();
  std::deque<HttpClient> deaf;
  while (deaf.size() < crowd_of(1500)) {
    deaf.emplace_back(Socket(daemon_->port(), 4096)).send({.target = "/files/C/1/1.jpg"});
    if (deaf.size() % 250 != 0) continue;
    ASSERT_TRUE(serves("A/1/001.jpg")) << deaf.size();
  }
  for (HttpClient& client : deaf) ASSERT_THAT(client.socket().receive(), testing::StartsWith("HTTP/1.1 "));
  EXPECT_TRUE(serves("C/1/1.jpg"));
  deaf.clear();
  expect_to_let_go(before);
}

TEST_F(Clients, AbortsInEveryPhaseLeaveNothingBehind) {
  NEEDS_FUSE();
  SlowNas nas({.attributes = 0s});
  make_library(nas.source(), {.series = 2});
  write_file(nas.source() / "C/1/1.jpg", page_bytes("large", 4 << 20));
  // Small enough that two crowds of it fit in the memory for unpacked pages. Past that, any of them may be refused.
  write_file(nas.source() / "C/2.cbz", make_zip(numbered_pages(2, 160 << 10), {.method = 8}));
  library_ = nas.source();
  start({.library = nas.path(), .flags = {"--trace", "--no-read-ahead"}});
  const std::size_t before = descriptors();

  // More of each than the descriptors that may be kept, so that a leak of one apiece shows.
  const auto leave = [&](const std::string& bytes, const std::function<void(Socket&)>& wait) {
    std::deque<Socket> leaving;
    while (leaving.size() < 120) leaving.emplace_back(daemon_->port(), 4096).send(bytes);
    wait(leaving.front());
    for (std::size_t at = 0; at < leaving.size(); at += 2) leaving[at].abort();
  };
  const auto get = [](const std::string& target) { return "GET " + target + " HTTP/1.1\r\nHost: localhost\r\n\r\n"; };
  const auto accepted = [&](Socket&) { EXPECT_TRUE(eventually([&] { return status().connections > 120; })); };
  const auto answered = [](Socket& socket) { EXPECT_THAT(socket.receive(), HasSubstr(" 200 ")); };

  leave("", accepted);
  leave("GET /files/A/1/0", accepted);
  leave("PUT /api/progress/A/1 HTTP/1.1\r\nHost: localhost\r\nContent-Length: 99\r\n\r\n{", accepted);
  for (const auto& [knobs, call] : {std::pair{Knobs{.hang = true}, "stat"}, {{.hang_reads = true}, "read"}}) {
    nas.forget_operations();
    nas.set(knobs);
    for (const char* target : {"/files/C/1/1.jpg", "/files/C/2.cbz/1.jpg", "/api/list/C"}) {
      leave(get(target),
            [&, name = call](Socket&) { EXPECT_TRUE(eventually([&] { return !nas.operations(name).empty(); })); });
    }
  }
  nas.set({});
  for (const char* target : {"/files/C/1/1.jpg", "/files/C/2.cbz/1.jpg", "/healthz"}) leave(get(target), answered);

  expect_to_let_go(before);
  EXPECT_TRUE(serves("C/1/1.jpg"));
  EXPECT_TRUE(traces());
  EXPECT_THAT(daemon_->trace_lines("req"), Contains(AllOf(HasSubstr(R"("status":499)"), HasSubstr("C/1/1.jpg"))));
  EXPECT_THAT(daemon_->log(), Not(HasSubstr("warning")));
  TearDown();
}

TEST_F(Clients, WithNoDescriptorsLeftAllAreToldSo) {
  start({.flags = {"--trace"}});
  HttpClient connected(daemon_->port());
  ASSERT_EQ(connected.get("/healthz").status, 200);
  const pid_t process = daemon_->process().pid();
  {
    const LoweredLimit limit(process, RLIMIT_NOFILE, descriptors() + 20);
    std::deque<HttpClient> crowd;
    for (int told = 0; told < 3;) {
      const Reply reply = crowd.emplace_back(daemon_->port()).get("/healthz");
      if (reply.status == 200) continue;
      ASSERT_EQ(reply.status, 503);
      EXPECT_THAT(reply.body, HasSubstr("ulimit -n"));
      ++told;
    }
    // Even those that were in brief use, and have come free.
    const LoweredLimit none(process, RLIMIT_NOFILE, 3);
    for (const char* target : {"/files/B/1/001.jpg", "/api/list/B/1"}) {
      const Reply reply = connected.get(target);
      EXPECT_EQ(reply.status, 503);
      EXPECT_THAT(reply.body, HasSubstr("too many open files"));
    }
    EXPECT_TRUE(daemon_->logs("too many open files. Trace lines are dropped"));
  }
  EXPECT_TRUE(eventually([&] { return serves("B/1/001.jpg"); }));
  EXPECT_TRUE(traces());
  EXPECT_EQ(status().roots.at(0).state, "ready");
  EXPECT_EQ(times_said("refusing connections: the server has no file descriptors left"), 1);
}

TEST(FewDescriptors, FilesHeldForReadersLeaveRoomForClients) {
  NEEDS_FUSE();
  SlowNas nas;
  make_library(nas.source(), {.series = 4, .chapters = 1, .pages = 100, .page_size = 4096});
  const Daemon daemon({.library = nas.path(), .descriptor_limit = 256});
  for (const std::string series : {"A", "B", "C", "D"}) {
    daemon.post("/api/ahead", fmt::format(R"({{"path": "{0}/1", "reader": "{0}"}})", series));
    ASSERT_TRUE(eventually([&] { return nas.bytes_read(series + "/1/004.jpg") > 0; }));
  }
  ASSERT_TRUE(eventually([&] {
    const api::ReadAheadStatus ahead = api::parse_status(daemon.get("/api/status").body).value().read_ahead;
    return ahead.queue + ahead.in_flight == 0 && ahead.held_files > 0 && ahead.held_files <= 32;
  }));
  std::deque<HttpClient> clients;
  while (clients.size() < 100) ASSERT_EQ(clients.emplace_back(daemon.port()).get("/files/A/1/001.jpg").status, 200);
}

}  // namespace
}  // namespace pagewarm::support
