#include "daemon/servers/servers.h"

#include <filesystem>
#include <fstream>

#include "daemon/loop/handles.h"
#include "tests/daemon/servers/polling.h"
#include "tests/support/json.h"

namespace pagewarm::servers {
namespace {

using testing::AllOf;
using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;

bool run_until(loop::Loop& loop, const std::function<bool()>& condition) {
  const TimePoint deadline = Clock::now() + support::patience;
  loop::Timer timer(loop, [&] {
    if (condition() || Clock::now() > deadline) loop.stop();
  });
  timer.every(2ms);
  loop.run();
  return condition();
}

/// Workers are never joined. The daemon exits without destroying what they use, but a test has to wait for them.
class ServersOnALoop : public testing::Test {
 protected:
  void TearDown() override {
    EXPECT_TRUE(support::eventually([] { return !has_a_worker(); }));
  }

  library::Index index{{storage::Path()}};
  loop::Loop loop;

 private:
  static bool has_a_worker() {
    for (const auto& thread : std::filesystem::directory_iterator("/proc/self/task")) {
      std::string name;
      if (std::ifstream(thread.path() / "comm") >> name && name == "servers") return true;
    }
    return false;
  }
};

TEST_F(ServersOnALoop, AListWaitsForTheIndexAndFollowsItWhileAnotherServerHangs) {
  index.record({}, 0, {});
  const support::Listener hanging;
  FakeServer server;
  server.replay("jellyfin");
  bool is_ready = false;
  std::vector<Lines> lists;
  const auto take = [&](std::string_view kind, const std::vector<Title>& titles) {
    EXPECT_EQ(kind, "jellyfin");
    Lines& list = lists.emplace_back();
    for (const Title& title : titles) list.push_back(describe(title, title.file.text()));
  };
  Servers servers(loop, index,
                  {.servers = {{&plex, hanging.url(), {"secret"}}, {&jellyfin, server.url(), {"secret"}}},
                   .library = {"/library"},
                   .is_index_ready = [&] { return is_ready; }},
                  {.titles = take});
  const auto scan = [&](const char* folder) {
    index.record(storage::Path().child(folder), 0, {.chapter_files = 1});
    servers.index_changed();
  };

  ASSERT_TRUE(run_until(loop, [&] { return server.requests("/Sessions?").size() >= 2; }));
  EXPECT_THAT(lists, IsEmpty());
  is_ready = true;
  scan("Blue Hour (2021)");
  ASSERT_TRUE(run_until(loop, [&] { return lists.size() == 1; }));
  EXPECT_THAT(lists[0], ElementsAre("one: resume Blue Hour (2021)/Blue Hour (2021).mp4 at 200",
                                    "added The Quiet Mile (2019)/The Quiet Mile (2019).mkv"));
  EXPECT_EQ(servers.status()[1].unmapped, 3);

  scan("Unrelated");
  ASSERT_TRUE(run_until(loop, [&] { return server.requests("/Sessions?").size() >= 3; }));
  scan("Slow River/Season 01");
  ASSERT_TRUE(run_until(loop, [&] { return servers.status()[1].unmapped == 0; }));
  ASSERT_EQ(lists.size(), 2);
  EXPECT_THAT(lists[1], Contains("one: next Slow River/Season 01/Slow River S01E02.mp4"));
  EXPECT_FALSE(servers.status()[0].asked_s);
}

TEST(Servers, TheDaemonShowsWhatItFoundAndNeverAKey) {
  constexpr const char* key = "0123456789abcdef";
  const support::Scratch scratch;
  support::write_file(scratch / "library/Blue Hour (2021)/Blue Hour (2021).mp4", "film");
  support::write_file(scratch / "library/The Quiet Mile (2019)/The Quiet Mile (2019).mkv", "film");
  const std::string users = scratch / "users";
  for (const char* name : {"owner", "guest"}) {
    support::run({support::program("pagewarm"), "user", "add", name, "--users", users}, {.input = "a secret\n"});
  }
  FakeServer working, refusing;
  working.replay("jellyfin");
  refusing.answer("", 401);
  support::write_file(scratch / "komga", fmt::format("{}\n", key));
  support::Daemon daemon({.library = scratch / "library",
                          .flags = {"--users", users, "--verbose", "--trace", "--komga-key-file", scratch / "komga"},
                          .variables = {{"JELLYFIN_URL", fmt::format("{}/web/?api_key={}#/home", working.url(), key)},
                                        {"JELLYFIN_KEY", fmt::format("\"{}\"\n", key)},
                                        {"KOMGA_URL", refusing.url()},
                                        {"http_proxy", refusing.url()}}});
  const auto as = [&](const char* user, const char* target) {
    return daemon.get(target, {support::basic_auth(user, "a secret")}).body;
  };
  ASSERT_TRUE(daemon.logs("lists 2 titles for 3 users"));
  ASSERT_TRUE(support::eventually([&] { return refusing.requests().size() >= 3; }));

  const std::string status = daemon.command({"status"}).out, doctor = daemon.command({"doctor"}).out;
  const auto both = AllOf(HasSubstr("3 files that were not found in the library, such as /media/TV/Harbour Lights"),
                          HasSubstr("Komga refuses the key"));
  EXPECT_THAT(status, AllOf(both, HasSubstr("2 titles for 3 users")));
  EXPECT_THAT(doctor, AllOf(both, HasSubstr("takes the key")));
  EXPECT_THAT(daemon.log(), both);
  EXPECT_EQ(daemon.log().find("refuses"), daemon.log().rfind("refuses"));
  EXPECT_THAT(as("owner", "/metrics"), AllOf(HasSubstr("pagewarm_server_up{kind=\"jellyfin\"} 1\n"),
                                             HasSubstr("pagewarm_server_up{kind=\"komga\"} 0\n")));
  EXPECT_THAT(as("owner", "/api/status"), HasSubstr("Harbour Lights"));
  EXPECT_THAT(as("guest", "/api/status"), AllOf(HasSubstr(R"("unmapped":3)"), Not(HasSubstr("Harbour Lights"))));

  const std::string environment = support::read_file(fmt::format("/proc/{}/environ", daemon.process().pid()));
  EXPECT_THAT(environment, AllOf(HasSubstr("KOMGA_URL="), Not(HasSubstr(fmt::format("\"{}", key)))));
  EXPECT_THAT(status + doctor + daemon.log() + as("owner", "/api/status"), Not(HasSubstr(key)));
  EXPECT_THAT(refusing.requests(), testing::Each(Not(HasSubstr("MediaBrowser"))));
}

TEST(Servers, ATitleWhoseFolderWasOnlyInferredCountsAsNotFoundIfItIsNotThere) {
  const support::Scratch scratch;
  support::make_chapter(scratch / "library/Blue Hour (2021)", 1);
  FakeServer server;
  server.replay("jellyfin");
  const support::Daemon daemon(
      {.library = scratch / "library", .variables = {{"JELLYFIN_URL", server.url()}, {"JELLYFIN_KEY", "secret"}}});
  ASSERT_TRUE(daemon.logs("lists 2 titles"));
  EXPECT_TRUE(support::eventually([&] {
    std::ignore = daemon.get("/files/Blue%20Hour%20(2021)/001.jpg");  // The deck looks only at disks that are awake.
    const support::Json found = support::Json::parse(daemon.get("/api/status").body).at("servers").at(0);
    return found.at("places") == 0 && found.at("unmapped") == 5;
  }));
}

TEST(Servers, AKeyFileInsideTheLibraryStopsTheStart) {
  const support::Scratch scratch;
  support::write_file(scratch / "library/key.txt", "secret");
  const support::Outcome outcome =
      support::run({support::program("pagewarmd"), "--library", scratch / "library", "--data", scratch / "data",
                    "--emby-url", "http://127.0.0.1:1", "--emby-key-file", scratch / "library/key.txt"});
  EXPECT_EQ(outcome.status, 2);
  EXPECT_THAT(outcome.err, AllOf(HasSubstr("key file"), HasSubstr("inside the library")));
}

}  // namespace
}  // namespace pagewarm::servers
