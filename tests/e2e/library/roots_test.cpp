#include <gmock/gmock.h>

#include "tests/support/json.h"

namespace pagewarm::support {
namespace {

namespace fs = std::filesystem;

Json status_of(const Daemon& daemon) { return json_of(daemon.get("/api/status")); }

TEST(Roots, OneThatIsALinkFollowsIt) {
  const Scratch scratch;
  write_file(scratch / "old/A/1/1.jpg", "old");
  write_file(scratch / "new/A/1/1.jpg", "new");
  write_file(scratch / "new/A/2/1.jpg", "more");
  fs::create_symlink("old", scratch / "link");
  const Daemon daemon({.library = scratch / "link"});
  EXPECT_EQ(daemon.get("/files/A/1/1.jpg").body, "old");

  fs::remove(scratch / "link");
  EXPECT_NE(daemon.get("/files/A/1/1.jpg").status, 200);
  fs::create_symlink("new", scratch / "link");
  EXPECT_EQ(daemon.get("/files/A/1/1.jpg").body, "new");
  EXPECT_TRUE(eventually([&] { return status_of(daemon)["roots"][0]["chapters"] == 2; }));
  EXPECT_TRUE(eventually([&] {
    std::ignore = read_file(scratch / "new/A/1/1.jpg");
    return status_of(daemon)["watch"]["lastSeen"] == "A/1/1.jpg";
  }));
}

TEST(Roots, OneInsideAnotherDoesNotMakeTheDaemonItsOwnNeighbour) {
  const Scratch scratch;
  const fs::path outer = make_library(scratch / "outer");
  const Daemon daemon({.library = outer, .flags = {"--library", outer / "A"}});
  for (const char* page : {"outer/A/1/001.jpg", "A/1/002.jpg", "outer/A/1/003.jpg", "A/1/004.jpg"}) {
    EXPECT_EQ(daemon.get(std::string("/files/") + page).status, 200);
  }
  std::ignore = read_file(outer / "A/2/001.jpg");
  ASSERT_TRUE(eventually([&] { return status_of(daemon)["watch"]["lastSeen"].dump().ends_with("A/2/001.jpg\""); }));
  EXPECT_EQ(status_of(daemon)["watch"]["seen"], 1);
}

}  // namespace
}  // namespace pagewarm::support
