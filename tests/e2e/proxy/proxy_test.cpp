#include <fmt/core.h>
#include <gmock/gmock.h>

#include "tests/e2e/proxy/service.h"
#include "tests/support/json.h"
#include "tests/support/skip.h"
#include "tests/support/slow_nas.h"

namespace pagewarm::support {
namespace {

using testing::HasSubstr;
using testing::Not;

constexpr LibraryShape shelf{.series = 3, .chapters = 1, .pages = 8, .page_size = 400 << 10};

/// With chapters that nobody reads, since probes keep away from readers.
std::filesystem::path make_shelf(const std::filesystem::path& root) {
  for (int chapter = 1; chapter <= 12; ++chapter) make_chapter(root / "Unread" / std::to_string(chapter), 2);
  return make_library(root, shelf);
}

DaemonOptions in_front_of(const Service& service, const std::filesystem::path& library) {
  return {.library = library,
          .flags = {"--upstream", service.url(), "--proxy-listen", "127.0.0.1:0", "--trace"},
          .variables = {{"READ_AHEAD", "0"}, {"PERF_NAS_PROBE_SECONDS", "1"}}};
}

/// One reader for each series reads it through the proxy, taking `dawdle` over each page once it starts to arrive.
void read_shelf(Daemon& daemon, Duration dawdle = {}) {
  const std::uint16_t port = daemon.logged_port("proxying on");
  const auto read_series = [&](char series) {
    for (int page = 1; page <= shelf.pages; ++page) {
      Socket socket{port, dawdle > 0s ? 16 << 10 : 0};
      socket.send(
          fmt::format("GET /read/{}/1/{:03}.jpg HTTP/1.1\r\nHost: h\r\nConnection: close\r\n\r\n", series, page));
      const std::string start = socket.receive();
      std::this_thread::sleep_for(dawdle);
      EXPECT_GT(start.size() + socket.receive_all().size(), shelf.page_size);
    }
  };
  std::list<std::jthread> readers;
  for (int series = 0; series < shelf.series; ++series)
    readers.emplace_back(read_series, static_cast<char>('A' + series));
}

Json verdict_on(Daemon& daemon) {
  EXPECT_EQ(daemon.stop(), 0);
  return Json::parse(run({program("perf-report"), daemon.data(), "--json"}).out)["verdict"];
}

TEST(ProxyVerdict, ASlowClientIsTheNetwork) {
  const Scratch library;
  const Service service{make_shelf(library.path()), 0ms};
  Daemon daemon{in_front_of(service, library.path())};
  read_shelf(daemon, 450ms);
  const Json verdict = verdict_on(daemon);
  EXPECT_EQ(verdict["cause"], "network") << verdict;
}

TEST(ProxyVerdict, ASlowNasIsTheStorage) {
  NEEDS_FUSE();
  SlowNas nas{{.seek = 450ms}};
  make_shelf(nas.source());
  const Service service{nas.path(), 0ms};
  Daemon daemon{in_front_of(service, nas.path())};
  read_shelf(daemon);
  const Json verdict = verdict_on(daemon);
  EXPECT_EQ(verdict["cause"], "storage") << verdict;
}

TEST(ProxyVerdict, ASlowServiceOnQuickStorageIsTheUpstream) {
  NEEDS_FUSE();
  SlowNas nas;
  make_shelf(nas.source());
  const Service service{nas.path(), 450ms};
  Daemon daemon{in_front_of(service, nas.path())};
  read_shelf(daemon);
  const Json verdict = verdict_on(daemon);
  EXPECT_EQ(verdict["cause"], "upstream") << verdict;
}

TEST(ProxyStart, AServiceOnLoopbackIsOfferedBeyondItOnlyWhenAsked) {
  NEEDS_ROOT();
  const Scratch scratch;
  // In a network of its own, where "every address" is none that another machine has.
  Arguments arguments{"unshare", "--net", program("pagewarmd"), "--library", make_library(scratch / "library")};
  arguments.insert(arguments.end(), {"--data", scratch / "data", "--listen", "0.0.0.0:0", "--no-auth", "--upstream",
                                     "http://localhost:8080", "--proxy-listen", "0.0.0.0:0"});
  const Outcome refused = run(arguments);
  EXPECT_EQ(refused.status, 2);
  EXPECT_THAT(refused.err, HasSubstr("--proxy-expose-loopback"));

  const Process asked(arguments, {.variables = {{"PROXY_EXPOSE_LOOPBACK", "1"}}});
  EXPECT_TRUE(eventually([&] { return asked.err().find("is listening") != std::string::npos; })) << asked.err();
}

TEST(ProxyTrace, HoldsNoKeyQueryOrCookie) {
  const Scratch library;
  const Service service{make_library(library.path()), 0ms};
  Daemon daemon{in_front_of(service, library.path())};
  HttpClient client{daemon.logged_port("proxying on")};
  client.get("/read/api/opds/hunter2/page?apiKey=hunter2", {{"Cookie", "s=hunter2"}, basic_auth("hunter2", "hunter2")});
  const Json timing{{"e", "res"},    {"path", "/read/api/opds/hunter2/page?apiKey=hunter2"},
                    {"queue", 0},    {"dns", 0},
                    {"connect", 0},  {"ttfb", 1},
                    {"download", 1}, {"total", 2},
                    {"size", 3},     {"cached", false}};
  EXPECT_EQ(client.fetch({"POST", "/_pagewarm/client", {}, Json::array({timing}).dump()}).status, 204);

  client.get("/read/share/Zk3%2FhunTer2x9%2BQ%2FpL0aWq7%3D/page");

  await_event(daemon, "req", {{"path", "/read/share/{key}/page"}});
  const Json line = await_event(daemon, "req", {{"path", "/read/api/opds/{key}/page"}, {"image", true}});
  EXPECT_TRUE(line.contains("upstream") && line.contains("netWait")) << line;
  await_event(daemon, "client", {{"path", "/read/api/opds/{key}/page"}});
  EXPECT_THAT(daemon.trace_lines(), testing::Each(Not(HasSubstr("hunter2"))));
}

}  // namespace
}  // namespace pagewarm::support
