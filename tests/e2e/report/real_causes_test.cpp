#include <fmt/format.h>
#include <gtest/gtest.h>

#include <thread>

#include "tests/support/json.h"
#include "tests/support/skip.h"
#include "tests/support/slow_nas.h"

namespace pagewarm::support {
namespace {

constexpr int pages = 20;

std::string page_url(int page) { return fmt::format("/files/A/1/{:03}.jpg", page); }

Daemon tracing(const std::filesystem::path& library) {
  return Daemon({.library = library, .flags = {"--trace", "--no-read-ahead", "--probe-seconds", "0"}});
}

Json verdict_on(Daemon& daemon) {
  EXPECT_TRUE(eventually([&] { return daemon.trace_lines("req").size() >= pages; }));
  await_event(daemon, "req", {{"path", page_url(pages)}});
  EXPECT_EQ(daemon.stop(), 0);
  const Outcome report = run({program("perf-report"), daemon.data(), "--json"});
  EXPECT_EQ(report.status, 0) << report.err;
  return Json::parse(report.out)["verdict"];
}

/// A few at a time, which keeps the test short.
void read_every_page(const Daemon& daemon) {
  constexpr int at_once = 4;
  for (int first = 1; first <= pages; first += at_once) {
    std::vector<HttpClient> clients;
    for (int page = first; page < first + at_once; ++page)
      clients.emplace_back(daemon.port()).send({.target = page_url(page)});
    for (HttpClient& client : clients) EXPECT_EQ(client.receive().status, 200);
  }
}

Json verdict_on_a_nas_with(const Knobs& knobs) {
  SlowNas nas({.attributes = knobs.attributes});
  make_chapter(nas.source() / "A/1", pages);
  Daemon daemon = tracing(nas.path());
  nas.set(knobs);
  read_every_page(daemon);
  return verdict_on(daemon);
}

TEST(RealCause, SlowSeeksAreStorage) {
  NEEDS_FUSE();
  const Json verdict = verdict_on_a_nas_with({.seek = 900ms});
  EXPECT_EQ(verdict["cause"], "storage") << verdict;
  EXPECT_EQ(verdict["phase"], "firstRead");
  EXPECT_EQ(verdict["loads"], pages);
  EXPECT_EQ(verdict["slow"], pages);
}

TEST(RealCause, SlowRoundTripsAreMetadata) {
  NEEDS_FUSE();
  const Json verdict = verdict_on_a_nas_with({.round_trip = 300ms, .attributes = 60s});
  EXPECT_EQ(verdict["cause"], "metadata") << verdict;
}

TEST(RealCause, AClientThatIsSlowToTakeDataIsTheNetwork) {
  const Scratch library;
  make_chapter(library / "A/1", pages, 2 << 20);
  Daemon daemon = tracing(library.path());
  std::vector<HttpClient> clients;
  for (int page = 1; page <= pages; ++page) {
    clients.emplace_back(Socket(daemon.port(), 32 << 10)).send({.target = page_url(page)});
  }
  // This is the fault itself, and no wait for something else to happen.
  std::this_thread::sleep_for(2s);
  for (HttpClient& client : clients) EXPECT_TRUE(client.receive().complete);
  const Json verdict = verdict_on(daemon);
  EXPECT_EQ(verdict["cause"], "network") << verdict;
  EXPECT_EQ(verdict["phase"], "netWait");
}

}  // namespace
}  // namespace pagewarm::support
