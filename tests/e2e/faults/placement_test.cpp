#include <sys/mount.h>

#include "tests/e2e/faults/under_fault.h"
#include "tests/support/faults/data_disk.h"
#include "tests/support/skip.h"

namespace pagewarm::support {
namespace {

namespace fs = std::filesystem;

/// Where DATA and the users file may lie. Names are relative to the scratch folder.
class Placement : public UnderFault {
 protected:
  void link(const std::string& name, const fs::path& target) { fs::create_symlink(target, scratch_ / name); }

  void expect_refused(const std::string& library, const std::string& data, const std::string& cause,
                      const Arguments& flags = {}) {
    Arguments arguments{program("pagewarmd"), "--library", library, "--data", data, "--listen", "127.0.0.1:0"};
    arguments.insert(arguments.end(), flags.begin(), flags.end());
    const Outcome outcome = run(arguments, {.folder = scratch_.path()});
    EXPECT_EQ(outcome.status, 2) << library << " and " << data;
    EXPECT_THAT(outcome.err, HasSubstr(cause));
    EXPECT_FALSE(exists(scratch_ / data / "pagewarmd.lock"));
  }
};

TEST_F(Placement, DataInTheLibraryIsRefusedWhateverLinksHideIt) {
  link("link", "library");
  link("series", library_ / "A");
  link("not-yet", "link/new/data");
  link("away", "unmounted/comics");
  link("library/out", scratch_.path());
  const std::vector<std::pair<std::string, std::string>> pairs{
      {"library", "library/"},        {"link", "library/data"}, {"library/", "link/deep/data"},
      {"library", "series/../data"},  {"library", "not-yet"},   {"away", "unmounted/comics/data"},
      {"library", "library/out/data"}};
  for (const auto& [library, data] : pairs) expect_refused(library, data, "inside the library");
  expect_refused("away", "link/data", "inside the library", {"--library", "library"});
  EXPECT_FALSE(exists(library_ / "data"));
}

TEST_F(Placement, NoPartOfDataMayLeadIntoTheLibrary) {
  for (const std::string part : {"perf", "progress.db", "sessions"}) {
    fs::create_directory(scratch_ / part);
    fs::create_symlink(library_ / "kept", scratch_ / part / part);
    expect_refused("library", part, "/" + part + " is inside the library");
  }
}

TEST_F(Placement, ALibraryMayLieInDataUnlessItHoldsDatasOwnFiles) {
  make_library(scratch_ / "data/comics");
  link("link", "data/comics");
  expect_refused("data/perf", "data", "data/perf is inside the library");
  for (const char* library : {"data/comics", "link"}) {
    start({.library = scratch_ / library, .data = scratch_ / "data"});
    EXPECT_EQ(daemon_->get("/files/A/1/001.jpg").status, 200);
    daemon_.reset();
  }
}

TEST_F(Placement, NoLinkServesData) {
  link("root", "library");
  link("library/out", scratch_.path());
  start({.library = scratch_ / "root", .flags = {"--follow-symlinks"}, .data = scratch_ / "data"});
  write_file(scratch_ / "data/1.jpg", "secret");
  EXPECT_EQ(daemon_->get("/files/out/library/A/1/001.jpg").status, 200);
  EXPECT_EQ(daemon_->get("/files/out/data/1.jpg").status, 404);

  fs::remove(scratch_ / "root");
  link("root", scratch_.path());
  EXPECT_EQ(daemon_->get("/files/library/A/1/001.jpg").status, 200);
  EXPECT_EQ(daemon_->get("/files/data/1.jpg").status, 404);
}

TEST_F(Placement, TheUsersFileIsHeldToTheSameRule) {
  write_file(library_ / "users", "");
  link("users", "library/users");
  for (const char* users : {"library/users", "users"}) {
    expect_refused("library", "data", "--users (USERS_FILE)", {"--users", users});
  }
}

TEST_F(Placement, DataMayLieBesideTheLibraryOrUnderAHiddenName) {
  link("loop", "loop");
  for (const char* data : {"library-data", "library/../data", "library/.local/state"}) {
    start({.flags = {"--library", scratch_ / "loop"}, .data = scratch_ / data, .wait_until_ready = false});
    EXPECT_EQ(daemon_->get("/files/library/A/1/001.jpg").status, 200);
    EXPECT_EQ(daemon_->get("/files/library/.local/state/pagewarmd.lock").status, 404);
    daemon_.reset();
  }
}

TEST_F(Placement, TwoVolumesOfOneDiskAreToldApartByWhatTheyShow) {
  NEEDS_ROOT();
  const DataDisk disk;
  const auto bind = [&](const std::string& source, const std::string& point) {
    fs::create_directories(disk.data() / source);
    fs::create_directories(disk.data() / point);
    ASSERT_EQ(mount((disk.data() / source).c_str(), (disk.data() / point).c_str(), nullptr, MS_BIND, nullptr), 0);
  };
  bind("host/comics", "library");
  bind("host/comics/odd name/state", "inside");
  bind("host", "around");
  bind("host/state", "beside");
  bind("host/shown", "library/more");
  for (const char* data : {"inside", "inside/new", "host/shown/new"}) {
    expect_refused(disk.data() / "library", disk.data() / data, "inside the library");
  }

  fs::create_symlink(disk.data() / "around", disk.data() / "library/out");
  write_file(disk.data() / "beside/1.jpg", "secret");
  start({.library = make_library(disk.data() / "library"),
         .flags = {"--follow-symlinks"},
         .data = disk.data() / "beside"});
  EXPECT_EQ(daemon_->get("/files/out/comics/A/1/001.jpg").status, 200);
  EXPECT_EQ(daemon_->get("/files/out/state/1.jpg").status, 404);
  daemon_.reset();
}

TEST_F(Placement, AHungLibraryHoldsUpNeitherTheStartNorTheCheckOfAnother) {
  NEEDS_FUSE();
  SlowNas nas({.hang = true});
  link("link", "library");
  expect_refused(nas.path() / "comics", "link/data", "inside the library", {"--library", "library"});

  start({.library = nas.path() / "comics", .wait_until_ready = false});
  EXPECT_EQ(daemon_->get("/healthz").status, 200);
  daemon_.reset();
}

TEST_F(Placement, ALibraryThatAnswersLateAndHoldsDataEndsTheDaemon) {
  NEEDS_FUSE();
  SlowNas nas({.hang = true});
  fs::create_symlink(library_, nas.source() / "comics");
  Process daemon({program("pagewarmd"), "--library", nas.path() / "comics", "--data", library_ / "data", "--listen",
                  "127.0.0.1:0"});
  ASSERT_TRUE(eventually([&] { return count_in(daemon.err(), "is listening") > 0; }));
  nas.set({});
  EXPECT_EQ(daemon.wait(), 2);
  EXPECT_THAT(daemon.err(), HasSubstr("inside the library"));
}

}  // namespace
}  // namespace pagewarm::support
