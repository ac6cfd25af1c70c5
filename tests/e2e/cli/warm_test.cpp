#include <gmock/gmock.h>

#include "tests/support/json.h"
#include "tests/support/skip.h"
#include "tests/support/slow_nas.h"

namespace pagewarm::support {
namespace {

using testing::HasSubstr;

Json warm(const Daemon& daemon, const std::string& path, const Launch& launch = {}) {
  const Outcome outcome = daemon.command({"warm", path, "--json"}, launch);
  EXPECT_EQ(outcome.status, 0) << outcome.err;
  return Json::parse(outcome.out);
}

TEST(Warm, ReadsAllOfOneSeriesAndMovesNoReader) {
  NEEDS_FUSE();
  const SlowNas nas;
  make_library(nas.source(), {.series = 2, .page_size = 10'000});
  write_file(nas.source() / "A/1/\xff 50%.jpg", page_bytes("odd", 10'000));
  const Daemon daemon({.library = nas.path()});
  const Json totals = warm(daemon, "A");
  EXPECT_EQ(totals["files"], 11);
  EXPECT_EQ(totals["bytes"], 110'000);
  EXPECT_TRUE(nas.fully_read("A"));
  EXPECT_EQ(nas.bytes_read("B"), 0);
  EXPECT_EQ(json_of(daemon.get("/api/status"))["readers"], Json::array());
}

TEST(Warm, TakesAPathHoweverItIsWritten) {
  const Scratch scratch;
  const Daemon daemon({.library = make_library(scratch / "library")});
  EXPECT_EQ(warm(daemon, "/")["files"], 10);
  EXPECT_EQ(warm(daemon, "./A/2/")["files"], 5);
  EXPECT_EQ(warm(daemon, "A/2/003.jpg")["files"], 1);
  EXPECT_EQ(warm(daemon, scratch / "library/A/1")["files"], 5);
  EXPECT_EQ(warm(daemon, ".", {.folder = scratch / "library/A"})["files"], 10);
  EXPECT_EQ(warm(daemon, "A/1", {.folder = scratch / "library/A/2"})["files"], 5);
  const Outcome missing = daemon.command({"warm", "A/9"});
  EXPECT_EQ(missing.status, 1);
  EXPECT_THAT(missing.err, HasSubstr("A/9 is not in the library"));
}

TEST(Warm, FindsAFullPathUnderOneOfSeveralRoots) {
  const Scratch scratch;
  make_library(scratch / "manga", {.pages = 3});
  const Daemon daemon({.library = make_library(scratch / "comics"), .flags = {"--library", scratch / "manga"}});
  EXPECT_EQ(warm(daemon, scratch / "manga/A")["files"], 6);
}

TEST(Warm, TellsApartRootsOfOneName) {
  const Scratch scratch;
  make_library(scratch / "new/comics", {.pages = 3});
  const Daemon daemon(
      {.library = make_library(scratch / "old/comics"), .flags = {"--library", scratch / "new/comics"}});
  EXPECT_EQ(warm(daemon, scratch / "new/comics/A")["files"], 6);
  EXPECT_EQ(warm(daemon, scratch / "old/comics/A")["files"], 10);
}

TEST(Warm, WarnsOnlyOfAMountThatItUsedAndThatMayDropTheFiles) {
  NEEDS_FUSE();
  const Scratch scratch;
  const SlowNas fuse({}, scratch / "library/fuse");
  make_library(fuse.source());
  make_library(scratch / "library/local");
  const Daemon daemon({.library = scratch / "library"});
  EXPECT_EQ(daemon.command({"warm", "local/A/1"}).err, "");
  EXPECT_THAT(daemon.command({"warm", "fuse/A/1"}).err, HasSubstr("library/fuse may not keep"));
}

TEST(Warm, ReadsAnArchiveAsOneFile) {
  const Scratch scratch;
  run({program("pagewarm"), "demo", scratch / "demo", "--chapters", "1", "--pages", "3"});
  const Daemon daemon({.library = scratch / "demo"});
  const Json totals = warm(daemon, "Dusk Ferry");
  EXPECT_EQ(totals["files"], 1);
  EXPECT_EQ(totals["bytes"], file_size(scratch / "demo/Dusk Ferry/Chapter 1.cbz"));
}

TEST(Warm, ShowsABarOnlyOnATerminal) {
  const Scratch scratch;
  const Daemon daemon({.library = make_library(scratch / "library")});
  EXPECT_THAT(daemon.command({"warm", "A"}, {.terminal = true}).out, HasSubstr("\rWarming "));
  EXPECT_EQ(daemon.command({"warm", "A"}).err, "");
}

TEST(Warm, FailsAndNamesWhatCouldNotBeRead) {
  NEEDS_FUSE();
  const SlowNas nas({.read_errors = true});
  make_library(nas.source());
  const Daemon daemon({.library = nas.path()});
  const Outcome outcome = daemon.command({"warm", "A", "--json"});
  EXPECT_EQ(outcome.status, 1);
  EXPECT_EQ(Json::parse(outcome.out)["errors"], 10);
  EXPECT_THAT(outcome.err, HasSubstr("A/1/00"));
}

TEST(Warm, GivesUpOnStorageThatHangs) {
  NEEDS_FUSE();
  const SlowNas nas({.hang_reads = true});
  make_library(nas.source());
  const Daemon daemon({.library = nas.path(), .flags = {"--storage-timeout", "1"}});
  const Outcome outcome = daemon.command({"warm", "A"});
  EXPECT_EQ(outcome.status, 1);
  EXPECT_EQ(nas.bytes_read("A/2"), 0);
}

}  // namespace
}  // namespace pagewarm::support
