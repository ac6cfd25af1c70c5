#include <deque>

#include "tests/e2e/faults/memory_cap.h"
#include "tests/support/archive_maker.h"
#include "tests/support/faults/resources.h"

// Each limit: what is just within it works, and what is past it is refused by name. The number of connections and the
// time for a head are in clients_test.cpp.
namespace pagewarm::support {
namespace {

class Limit : public UnderMemoryCap {
 protected:
  void TearDown() override {
    EXPECT_TRUE(daemon_ && serves("A/1/001.jpg"));
    UnderMemoryCap::TearDown();
  }

  static void expect_refusal(const Reply& reply, int status, const std::string& limit) {
    EXPECT_EQ(reply.status, status) << limit;
    EXPECT_THAT(reply.body, HasSubstr(limit));
  }

  /// Many clients send this much of a request and no more. Others are served meanwhile.
  void expect_to_bear_a_crowd_of(const std::string& unfinished, std::size_t clients) {
    std::deque<Socket> crowd;
    for (clients = std::min(clients, raise_descriptor_limit() / 2); crowd.size() < clients;) {
      crowd.emplace_back(daemon_->port()).send(unfinished);
      if (crowd.size() % 100 != 0) continue;
      ASSERT_TRUE(serves("A/1/001.jpg")) << crowd.size();
    }
    EXPECT_EQ(save("A/1", "002.jpg").status, 204);
    EXPECT_EQ(times_said("large requests are at their limit"), 1);
    for (Socket& socket : crowd) socket.abort();
  }
};

TEST_F(Limit, AHeadHas32KiB) {
  start();
  EXPECT_EQ(daemon_->get("/healthz", {{"Padding", std::string(32'700, 'x')}}).status, 200);
  expect_refusal(daemon_->get("/healthz", {{"Padding", std::string(32 << 10, 'x')}}), 431, "32 KiB");
  expect_refusal(daemon_->get("/" + std::string(1 << 20, 'x')), 431, "32 KiB");
  expect_to_bear_a_crowd_of("GET / HTTP/1.1\r\nPadding: " + std::string(32'700, 'x'), 4500);
}

TEST_F(Limit, AHeadOfThousandsOfHeadersIsNoWayAroundThat) {
  start();
  std::string head = "POST /api/ahead HTTP/1.1\r\nHost: localhost\r\nContent-Length: 2\r\n";
  while (head.size() < 32'000) head += "a:\r\n";
  expect_to_bear_a_crowd_of(head + "\r\n", 100);
}

TEST_F(Limit, ABodyHas256KiB) {
  start();
  std::string body = R"({"path": "A/1"})";
  body.resize(256 << 10, ' ');
  expect_refusal(daemon_->post("/api/ahead", body + ' '), 413, "256 KiB");
  expect_refusal(daemon_->fetch({"POST", "/api/ahead", {{"Transfer-Encoding", "chunked"}}, "40001\r\n " + body}), 413,
                 "256 KiB");
  expect_to_bear_a_crowd_of(
      "POST /api/ahead HTTP/1.1\r\nHost: localhost\r\nContent-Length: 262144\r\n\r\n" + body.substr(1), 600);
  EXPECT_TRUE(eventually([&] { return daemon_->post("/api/ahead", body).status == 202; }));
}

TEST_F(Limit, JsonNests32Deep) {
  start({.flags = {"--trace"}});
  const auto nested = [](std::size_t depth) { return std::string(depth, '[') + std::string(depth, ']'); };
  EXPECT_EQ(daemon_->post("/api/ahead", R"({"path": "A/1", "x": )" + nested(31) + "}").status, 202);
  EXPECT_EQ(daemon_->post("/api/client", nested(32)).status, 204);
  for (const std::size_t depth : {33, 100'000}) {
    for (const char* route : {"/api/ahead", "/api/client", "/api/events"}) {
      expect_refusal(daemon_->post(route, nested(depth)), 400, "32");
    }
    expect_refusal(daemon_->put("/api/progress/A/1", nested(depth)), 400, "32");
  }
}

TEST_F(Limit, FoldersGo64Deep) {
  std::string deepest;
  for (int depth = 0; depth < 64; ++depth) deepest += "d/";
  make_chapter(library_ / deepest, 1);
  make_chapter(library_ / deepest / "d", 1);
  start();
  EXPECT_TRUE(serves(deepest + "001.jpg"));
  expect_refusal(daemon_->get("/files/" + deepest + "d/001.jpg"), 400, "64 folders");
  EXPECT_EQ(times_said("depth limit of 64"), 1);
}

TEST_F(Limit, AnArchiveHas100000Entries) {
  // Few are pages, since putting 100,000 in order takes an instrumented build minutes.
  ArchivedFiles entries = numbered_pages(3);
  while (entries.size() < 100'000) entries.push_back({std::to_string(entries.size()) + ".txt", ""});
  write_file(library_ / "C/1.cbz", make_zip(entries, {.zip64 = true}));
  entries.push_back({"one more.txt"});
  write_file(library_ / "C/2.cbz", make_zip(entries, {.zip64 = true}));
  start({.flags = {"--no-read-ahead"}});
  EXPECT_TRUE(daemon_->get("/files/C/1.cbz/3.jpg").body == page_bytes("3.jpg", 1024));
  expect_refusal(daemon_->get("/files/C/2.cbz/3.jpg"), 422, "100,000 entries");
}

TEST_F(Limit, APageUnpacksTo256MiBOrWhatTheMemoryAllows) {
  constexpr std::uint64_t most = 256 << 20;
  write_file(library_ / "C/1.cbz", make_zip({{"1.jpg"}}, {.method = 8, .claimed_size = most + 1}));
  const bool has_less = cgroup_.exists() && cap_bytes_ < most;
  if (has_less) write_file(library_ / "C/2.cbz", make_zip({{"1.jpg", std::string(cap_bytes_, 0)}}, {.method = 8}));
  write_file(library_ / "C/3.cbz", make_zip({{"1.jpg", std::string(20 << 20, 'x')}}, {.method = 8}));
  start();
  expect_refusal(daemon_->get("/files/C/1.cbz/1.jpg"), 422, "256 MiB");
  if (has_less) expect_refusal(daemon_->get("/files/C/2.cbz/1.jpg"), 422, "limit");
  EXPECT_EQ(daemon_->get("/files/C/3.cbz/1.jpg", {{"Range", "bytes=-3"}}).body, "xxx");
}

TEST_F(Limit, ALineReadFromATraceHas1MiB) {
  const auto line_of = [](std::size_t size) {
    return R"({"t":1,"k":"waste","x":")" + std::string(size - 26, 'x') + "\"}\n";
  };
  const std::filesystem::path file = scratch_ / "data/perf/trace-2999-01-01.jsonl";
  write_file(file, line_of((1 << 20) - 1) + line_of((1 << 20) + 1));
  std::filesystem::resize_file(file, 136 << 20);  // A hole, as a crash can leave: one line larger than the memory.
  start({.data = scratch_ / "data"});
  cgroup_.start_inside([&] { EXPECT_EQ(unreadable_lines(), 2); });
}

}  // namespace
}  // namespace pagewarm::support
