#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <sys/stat.h>

#include <atomic>
#include <thread>

#include "tests/support/archive_maker.h"
#include "tests/support/json.h"
#include "tests/support/skip.h"
#include "tests/support/slow_nas.h"

namespace pagewarm::support {
namespace {

using testing::HasSubstr;

Reply save(const Daemon& daemon, const std::string& chapter, const std::string& page) {
  return daemon.put("/api/progress/" + chapter, Json{{"page", page}}.dump());
}

class SavedPage : public testing::Test {
 protected:
  Scratch scratch, data;
  std::filesystem::path library = make_library(scratch / "library", {.series = 2});
};

TEST_F(SavedPage, IsGivenBackWithItsPlaceInTheChapter) {
  const Daemon daemon({.library = library});
  EXPECT_EQ(json_of(daemon.get("/api/progress/A/1"))["page"], nullptr);
  ASSERT_EQ(save(daemon, "A/1", "003.jpg").status, 204);

  const Json saved = json_of(daemon.get("/api/progress/A/1"));
  EXPECT_EQ(saved["page"], "003.jpg");
  EXPECT_EQ(saved["url"], "/files/A/1/003.jpg");
  EXPECT_EQ(saved["number"], 3);
  EXPECT_EQ(saved["pages"], 5);
  EXPECT_EQ(json_of(daemon.get("/api/saved/A")), (Json{{"recent", {saved}}, {"chapters", {saved}}}));
  EXPECT_EQ(json_of(daemon.get("/api/saved/")), (Json{{"recent", {saved}}, {"chapters", Json::array()}}));
}

TEST_F(SavedPage, ANameThatIsNotUtf8IsSavedByItsUrlOrAsListed) {
  write_file(library / "C\xe9/1/\xe8.jpg", "one");
  write_file(library / "C\xe9/1/\xe9.jpg", "two");
  const Daemon daemon({.library = library});
  const Json pages = json_of(daemon.get("/api/list/C%E9/1"))["entries"];

  ASSERT_EQ(daemon.put("/api/progress/C%E9/1", Json{{"url", pages[1]["url"]}}.dump()).status, 204);
  EXPECT_EQ(json_of(daemon.get("/api/progress/C%E9/1"))["url"], pages[1]["url"]);
  ASSERT_EQ(save(daemon, "C%E9/1", pages[0]["name"]).status, 204);
  EXPECT_EQ(json_of(daemon.get("/api/progress/C%E9/1"))["url"], pages[0]["url"]);
}

TEST_F(SavedPage, AWrongRequestSaysWhyAndChangesNothing) {
  const Daemon daemon({.library = library});
  ASSERT_EQ(save(daemon, "A/1", "002.jpg").status, 204);

  for (const char* body : {"", "[]", "{}", R"({"page": 3})", R"({"page": null})"}) {
    const Reply reply = daemon.put("/api/progress/A/1", body);
    EXPECT_EQ(reply.status, 400) << body;
    EXPECT_THAT(reply.body, HasSubstr("expected a page's name")) << body;
  }
  EXPECT_THAT(save(daemon, "A/1", "../2/001.jpg").body, HasSubstr("A/1 has no page ../2/001.jpg"));
  EXPECT_THAT(daemon.put("/api/progress/A/1", R"({"url": "/files/A/1/a%20b.jpg"})").body, HasSubstr("no page a b.jpg"));
  EXPECT_EQ(daemon.put("/api/progress/A/1", R"({"page": "001.jpg", "offset": 2})").status, 400);
  EXPECT_EQ(save(daemon, "A/9", "001.jpg").status, 404);
  EXPECT_EQ(save(daemon, "A", "001.jpg").status, 404);
  EXPECT_EQ(json_of(daemon.get("/api/progress/A/1"))["page"], "002.jpg");
}

TEST_F(SavedPage, FallsBackToItsNumberOnceItsNameHasGone) {
  write_file(library / "A/3.cbz", make_zip({{"1.png"}, {"2.png"}, {"3.png"}}));
  const Daemon daemon({.library = library});
  ASSERT_EQ(save(daemon, "A/3.cbz", "2.png").status, 204);
  const auto page_among = [&](const ArchivedFiles& files) {
    write_file(library / "A/3.cbz", make_zip(files));
    return json_of(daemon.get("/api/progress/A/3.cbz"))["url"];
  };
  EXPECT_EQ(page_among({{"0.png"}, {"1.png"}, {"2.png"}, {"3.png"}}), "/files/A/3.cbz/2.png");
  EXPECT_EQ(page_among({{"p1.jpg"}, {"p2.jpg"}, {"p3.jpg"}}), "/files/A/3.cbz/p2.jpg");
  EXPECT_EQ(page_among({{"p1.jpg"}}), "/files/A/3.cbz/p1.jpg");
}

TEST_F(SavedPage, ForgetsItsWidePagesOnceThoseAreRenumbered) {
  write_file(library / "A/3.cbz", make_zip({{"1.png"}, {"2.png"}, {"3.png"}}));
  const Daemon daemon({.library = library});
  const std::string choice = R"({"page": "3.png", "number": 3, "wide": [2], "measuredFrom": 1})";
  ASSERT_EQ(daemon.put("/api/progress/A/3.cbz", choice).status, 204);
  const auto wide_pages = [&] {
    const Json saved = json_of(daemon.get("/api/progress/A/3.cbz"));
    return Json::array({saved["wide"], saved["measuredFrom"]}).dump();
  };
  EXPECT_EQ(wide_pages(), "[[2],1]");
  write_file(library / "A/3.cbz", make_zip({{"2.png"}, {"3.png"}}));
  EXPECT_EQ(wide_pages(), "[[],null]");
  ASSERT_EQ(daemon.put("/api/progress/A/3.cbz", choice).status, 204);
  EXPECT_EQ(wide_pages(), "[[],null]");
}

TEST_F(SavedPage, IsDatedByWhenItWasRead) {
  const Daemon daemon({.library = library});
  const std::int64_t now = std::stoll(daemon.get("/api/session").header("X-Clock"));
  const auto page_after = [&](const Json& choice) {
    EXPECT_EQ(daemon.put("/api/progress/A/1", choice.dump()).status, 204);
    return json_of(daemon.get("/api/progress/A/1"))["page"];
  };
  EXPECT_EQ(page_after({{"page", "003.jpg"}, {"savedAt", now}}), "003.jpg");
  EXPECT_EQ(page_after({{"page", "002.jpg"}, {"savedAt", now - 1}}), "003.jpg");
  EXPECT_EQ(page_after({{"page", "004.jpg"}, {"savedAt", 2 * now}}), "004.jpg");
  EXPECT_LT(json_of(daemon.get("/api/progress/A/1"))["savedAt"], 2 * now);
  EXPECT_EQ(page_after({{"page", "005.jpg"}}), "005.jpg");
}

TEST_F(SavedPage, IsNotOfferedWhileItsChapterIsGone) {
  const Daemon daemon({.library = library});
  for (const char* chapter : {"A/1", "B/1"}) ASSERT_EQ(save(daemon, chapter, "002.jpg").status, 204);
  const auto offered = [&] { return json_of(daemon.get("/api/saved/"))["recent"].size(); };
  std::filesystem::rename(library / "B/1", library / "B/One");
  EXPECT_TRUE(eventually([&] { return offered() == 1; }));
  std::filesystem::rename(library / "B/One", library / "B/1");
  EXPECT_EQ(offered(), 2);
}

TEST_F(SavedPage, IsOfferedWhileItsShareHangs) {
  NEEDS_FUSE();
  SlowNas nas;
  make_library(nas.source());
  ASSERT_EQ(save(Daemon({.library = nas.path(), .data = data.path()}), "A/1", "002.jpg").status, 204);
  nas.unmount();
  nas.mount();
  nas.set({.hang = true});
  const Daemon daemon({.library = nas.path(), .data = data.path(), .wait_until_ready = false});
  EXPECT_EQ(json_of(daemon.get("/api/saved/"))["recent"].size(), 1);
  nas.set({});
}

TEST_F(SavedPage, StaysWithItsRootWhenASecondIsAdded) {
  ASSERT_EQ(save(Daemon({.library = library, .data = data.path()}), "A/1", "002.jpg").status, 204);
  const Daemon daemon(
      {.library = make_library(scratch / "manga"), .flags = {"--library", library}, .data = data.path()});
  EXPECT_EQ(json_of(daemon.get("/api/progress/library/A/1"))["url"], "/files/library/A/1/002.jpg");
  EXPECT_EQ(json_of(daemon.get("/api/progress/manga/A/1"))["url"], nullptr);
}

TEST_F(SavedPage, OutlastsANewPasswordButNotItsUser) {
  const std::string users = scratch / "users";
  const auto user = [&](const std::string& verb, const std::string& password = "") {
    ASSERT_EQ(run({program("pagewarm"), "user", verb, "ana", "--users", users}, {.input = password}).status, 0);
  };
  user("add", "first");
  const Daemon daemon({.library = library, .flags = {"--users", users}});
  const auto page_with = [&](std::string_view password) {
    const auto ask = [&] { return daemon.get("/api/progress/A/1", {basic_auth("ana", password)}); };
    EXPECT_TRUE(eventually([&] { return ask().status == 200; }));
    return json_of(ask())["page"];
  };
  ASSERT_EQ(daemon.fetch({"PUT", "/api/progress/A/1", {basic_auth("ana", "first")}, R"({"page": "002.jpg"})"}).status,
            204);

  user("add", "second");
  EXPECT_EQ(page_with("second"), "002.jpg");
  user("remove");
  user("add", "third");
  EXPECT_EQ(page_with("third"), nullptr);
}

TEST_F(SavedPage, EveryConfirmedSaveSurvivesAKillAmongWrites) {
  constexpr int chapters = 200;
  make_library(scratch / "long", {.chapters = chapters, .pages = 1, .page_size = 64});
  std::atomic<int> confirmed = 0;
  {
    Daemon daemon({.library = scratch / "long", .data = data.path()});
    HttpClient client(daemon.port());
    const auto save_next = [&] {
      const std::string route = "/api/progress/A/" + std::to_string(confirmed + 1);
      return client.fetch({.method = "PUT", .target = route, .body = R"({"page": "001.jpg"})"}).status == 204;
    };
    const std::jthread writer([&] {
      while (save_next()) ++confirmed;
    });
    EXPECT_TRUE(eventually([&] { return confirmed >= 10; }));
    daemon.stop(SIGKILL);
  }
  const Daemon daemon({.library = scratch / "long", .data = data.path()});
  for (int chapter = 1; chapter <= confirmed; ++chapter) {
    EXPECT_EQ(json_of(daemon.get("/api/progress/A/" + std::to_string(chapter)))["page"], "001.jpg") << chapter;
  }
}

TEST_F(SavedPage, ADamagedDatabaseIsReportedOnceAndPagesAreStillServed) {
  const std::string damage(9000, 'x');
  write_file(data / "progress.db", damage);
  const Daemon daemon({.library = library, .data = data.path()});
  const std::string complaint = "saved pages are unavailable";
  ASSERT_TRUE(daemon.logs(complaint));

  EXPECT_THAT(save(daemon, "A/1", "003.jpg").body, HasSubstr("not a database"));
  EXPECT_EQ(daemon.get("/api/progress/A/1").status, 502);
  EXPECT_EQ(daemon.get("/files/A/1/001.jpg").body, read_file(library / "A/1/001.jpg"));
  EXPECT_EQ(daemon.log().find(complaint), daemon.log().rfind(complaint));
  EXPECT_TRUE(read_file(data / "progress.db") == damage);
}

TEST_F(SavedPage, AHungDatabaseHoldsUpNeitherPagesNorReadAhead) {
  // Opening a pipe that nobody writes to blocks for ever, as a file on a dead share does.
  ASSERT_EQ(mkfifo((data / "progress.db").c_str(), 0600), 0);
  const Daemon daemon({.library = library, .flags = {"--storage-timeout", "2"}, .data = data.path()});

  EXPECT_EQ(daemon.post("/api/ahead", R"({"path": "A/1"})").status, 202);
  const Reply reply = daemon.get("/api/progress/A/1");
  EXPECT_EQ(reply.status, 504);
  EXPECT_THAT(reply.body, HasSubstr("DATA"));
  EXPECT_TRUE(eventually([&] { return json_of(daemon.get("/api/status"))["readers"].size() == 1; }));
  EXPECT_TRUE(eventually([&] { return daemon.get("/files/B/1/001.jpg").status == 200; }));
}

TEST_F(SavedPage, OpeningAChapterStartsReadAheadThere) {
  NEEDS_FUSE();
  SlowNas nas;
  make_library(nas.source(), {.series = 2, .chapters = 1, .pages = 40});
  const Daemon daemon({.library = nas.path(), .flags = {"--ahead-parallel", "1"}});
  ASSERT_EQ(save(daemon, "A/1", "030.jpg").status, 204);
  ASSERT_EQ(save(daemon, "B/1", "020.jpg").status, 204);

  ASSERT_EQ(daemon.post("/api/ahead", R"({"path": "A/1"})").status, 202);
  EXPECT_TRUE(eventually([&] { return nas.fully_read("A/1/030.jpg") && nas.fully_read("A/1/040.jpg"); }));
  ASSERT_EQ(daemon.get("/api/progress/B/1").status, 200);
  EXPECT_TRUE(eventually([&] { return nas.fully_read("B/1/020.jpg") && nas.fully_read("B/1/040.jpg"); }));
  EXPECT_EQ(nas.bytes_read("A/1/001.jpg") + nas.bytes_read("B/1/001.jpg"), 0);
}

}  // namespace
}  // namespace pagewarm::support
