#include <gmock/gmock.h>

#include "tests/support/archive_maker.h"
#include "tests/support/json.h"
#include "tests/support/skip.h"
#include "tests/support/slow_nas.h"

namespace pagewarm::support {
namespace {

using testing::HasSubstr;

Json first_root(const Daemon& daemon) { return json_of(daemon.get("/api/status"))["roots"][0]; }

TEST(ServedArchives, EveryUrlInAListingFetchesItsPage) {
  const Scratch library;
  const ArchivedFiles files{{"a b/2 #?%.jpg", page_bytes("2", 300'000)}, {"a b/10 表.png", page_bytes("10", 900)}};
  write_file(library / "A/1.cbz", make_zip(files));
  write_file(library / "A/2.CBZ", make_zip(files, {.method = 8}));
  write_file(library / "A/3.cbr", make_rar4(files));
  write_file(library / "A/4.cbz", make_rar5(files));
  write_file(library / "A/5.cb7", make_7z(files));
  write_file(library / "A/6.cbt", make_tar(files));
  const Daemon daemon({.library = library.path()});

  int chapters = 0;
  for (Json next = "A/1.cbz"; !next.is_null(); ++chapters) {
    const Json listing = json_of(daemon.get("/api/list/" + next.get<std::string>()));
    ASSERT_EQ(listing["entries"].size(), files.size()) << listing;
    for (std::size_t page = 0; page < files.size(); ++page) {
      const Json& entry = listing["entries"][page];
      EXPECT_EQ(entry["name"], files[page].name);
      EXPECT_EQ(entry["size"], files[page].bytes.size());
      EXPECT_TRUE(daemon.get(entry["url"]).body == files[page].bytes) << entry;
      EXPECT_EQ(daemon.get(entry["url"], {{"Range", "bytes=100-199"}}).body, files[page].bytes.substr(100, 100));
    }
    next = listing["next"];
  }
  EXPECT_EQ(chapters, 6);
}

TEST(ServedArchives, ABrokenOneIs422UntilItIsRepairedAndSpoilsNoOther) {
  const Scratch library;
  const std::string whole = make_zip(numbered_pages(3));
  write_file(library / "A/1.cbz", whole);
  write_file(library / "A/2.cbz", whole.substr(0, 2000));
  write_file(library / "A/3.cbz", whole);
  const Daemon daemon({.library = library.path()});
  EXPECT_EQ(Json::parse(daemon.get("/api/list/A/2.cbz").body)["nextUrl"], "/api/list/A/3.cbz");
  for (const char* target : {"/api/list/A/2.cbz", "/files/A/2.cbz/1.jpg"}) {
    const Reply reply = daemon.get(target);
    EXPECT_EQ(reply.status, 422);
    EXPECT_THAT(reply.body, HasSubstr("A/2.cbz: it is truncated"));
  }
  EXPECT_EQ(daemon.get("/api/list/A").status, 200);
  EXPECT_EQ(daemon.get("/files/A/1.cbz/1.jpg").status, 200);
  write_file(library / "A/2.cbz", whole);
  EXPECT_EQ(daemon.get("/files/A/2.cbz/1.jpg").body, page_bytes("1.jpg", 1024));
}

TEST(ServedArchives, ALatePageDoesNotReadTheWholeFile) {
  NEEDS_FUSE();
  SlowNas nas;
  write_file(nas.source() / "A/1.cbz", make_zip(numbered_pages(40, 200'000)));
  const Daemon daemon({.library = nas.path(), .flags = {"--no-read-ahead"}});
  EXPECT_TRUE(daemon.get("/files/A/1.cbz/30.jpg").body == page_bytes("30.jpg", 200'000));
  EXPECT_LT(nas.bytes_read(), 800'000);
}

TEST(ServedArchives, NamesInACodePageNeedItsSetting) {
  const Scratch library;
  write_file(library / "A/1.cbz", make_zip({{"\x95\x5c\x8e\x86.jpg"}}));
  const auto first_name = [](const Daemon& daemon) {
    return json_of(daemon.get("/api/list/A/1.cbz"))["entries"][0]["name"];
  };
  const Daemon unset({.library = library.path()});
  EXPECT_NE(first_name(unset), "表紙.jpg");
  EXPECT_TRUE(unset.logs("set --archive-charset"));
  EXPECT_EQ(first_name(Daemon({.library = library.path(), .flags = {"--archive-charset", "CP932"}})), "表紙.jpg");
}

TEST(ServedVideo, AnEpisodeIsServedAsBytesThatABrowserMayPlayAndNamesTheNext) {
  const Scratch library;
  for (const char* path : {"A/S1/E9.mp4", "A/S2/E1.mkv"}) write_file(library / path, page_bytes(path, 9000));
  const Daemon daemon({.library = library.path()});
  const Json listing = json_of(daemon.get("/api/list/A/S1/E9.mp4"));
  EXPECT_TRUE(listing["entries"].empty());
  EXPECT_EQ(listing["nextUrl"], "/files/A/S2/E1.mkv");
  const Reply reply = daemon.get("/files/A/S1/E9.mp4", {{"Range", "bytes=0-"}});
  EXPECT_EQ(reply.header("Content-Type"), "video/mp4");
  EXPECT_EQ(reply.header("Content-Security-Policy"), "sandbox allow-same-origin");
}

TEST(ServedDocuments, APdfIsServedInRanges) {
  const Scratch library;
  const std::string pdf = page_bytes("pdf", 2'000'000);
  write_file(library / "A/1.pdf", pdf);
  const Daemon daemon({.library = library.path()});
  const Reply reply = daemon.get("/files/A/1.pdf", {{"Range", "bytes=-50"}});
  EXPECT_EQ(reply.status, 206);
  EXPECT_EQ(reply.header("Content-Type"), "application/pdf");
  EXPECT_EQ(reply.body, pdf.substr(pdf.size() - 50));
}

TEST(LibraryRoots, OneThatAppearsLateIsPickedUp) {
  const Scratch scratch;
  const Daemon daemon({.library = scratch / "late", .wait_until_ready = false});
  ASSERT_TRUE(daemon.logs("is missing"));
  EXPECT_EQ(daemon.get("/readyz").status, 503);
  make_library(scratch / "ready");
  std::filesystem::rename(scratch / "ready", scratch / "late");
  EXPECT_TRUE(eventually([&] { return daemon.get("/readyz").status == 200; }));
  EXPECT_EQ(first_root(daemon)["chapters"], 2);
}

TEST(LibraryRoots, AShareThatIsUnmountedIsReportedAndComesBack) {
  NEEDS_FUSE();
  SlowNas nas;
  make_library(nas.source());
  const Daemon daemon({.library = nas.path()});
  nas.unmount();
  const Reply reply = daemon.get("/files/A/1/001.jpg");
  EXPECT_EQ(reply.status, 502);
  EXPECT_THAT(reply.body, HasSubstr("mounted"));
  EXPECT_TRUE(eventually([&] { return first_root(daemon)["state"] == "empty"; }));
  nas.mount();
  EXPECT_EQ(daemon.get("/files/A/1/001.jpg").status, 200);
  EXPECT_TRUE(eventually([&] { return first_root(daemon)["state"] == "ready"; }));
}

TEST(LibraryRoots, AHungOneBlocksNeitherTheTopNorAnother) {
  NEEDS_FUSE();
  const Scratch scratch;
  SlowNas nas({.attributes = 0s}, scratch / "dead");
  make_library(nas.source());
  const Daemon daemon({.library = make_library(scratch / "live"), .flags = {"--library", nas.path()}});
  nas.set({.hang = true});
  EXPECT_EQ(json_of(daemon.get("/api/list/"))["entries"].size(), 2);
  EXPECT_EQ(daemon.get("/api/list/live/A/1").status, 200);
  EXPECT_EQ(daemon.get("/files/live/A/9/001.jpg").status, 404);
  nas.set({});
}

}  // namespace
}  // namespace pagewarm::support
