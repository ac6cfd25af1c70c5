#include <gmock/gmock.h>

#include <future>

#include "tests/support/daemon.h"
#include "tests/support/json.h"
#include "tests/support/old_kernel.h"
#include "tests/support/skip.h"
#include "tests/support/slow_nas.h"
#include "tools/cli/doctor/machine.h"
#include "tools/cli/doctor/share.h"

namespace pagewarm::support {
namespace {

namespace fs = std::filesystem;
using cli::doctor::Level;
using testing::ContainsRegex;
using testing::HasSubstr;
using testing::Not;

class Doctor : public testing::Test {
 protected:
  Arguments call(const Arguments& more) {
    Arguments arguments{program("pagewarm"), "doctor", "--data", scratch / "data"};
    arguments.insert(arguments.end(), more.begin(), more.end());
    return arguments;
  }
  static bool asks_to_read(const Process& doctor) {
    return eventually([&] { return doctor.err().find("Now open a chapter") != std::string::npos; });
  }

  Scratch scratch;
  fs::path library = make_library(scratch / "library");
};

TEST_F(Doctor, MeasuresASlowShareWithoutADaemon) {
  NEEDS_FUSE();
  const SlowNas nas({.seek = 50ms});
  make_library(nas.source(), {.page_size = 100 << 10});
  const Outcome outcome = run(call({nas.path(), "--json"}));
  EXPECT_EQ(outcome.status, 0) << outcome.out;
  const Json report = Json::parse(outcome.out);
  std::map<std::string, Json> findings;
  for (const Json& finding : report["findings"]) findings[finding["check"]] = finding;
  for (const char* check : {"library", "speed", "cache", "hold", "events", "watches", "rehearse"}) {
    EXPECT_EQ(findings[check]["level"], "ok") << check << outcome.out;
  }
  EXPECT_GE(std::stod(findings["speed"]["message"].get<std::string>()), 50);
  EXPECT_THAT(findings["watches"]["message"].get<std::string>(), HasSubstr("4 folders"));
  EXPECT_EQ(findings["daemon"]["level"], "note");
  EXPECT_TRUE(findings.contains("data") && findings.contains("memory"));
  EXPECT_FALSE(fs::exists(scratch / "data"));
}

TEST_F(Doctor, FindsAMountBelowTheLibraryThatDropsItsCacheAtEveryOpen) {
  NEEDS_FUSE();
  const SlowNas nas({.mb_per_second = 2, .keep_cache = false}, library / "More");
  make_library(nas.source(), {.page_size = 100 << 10});
  const Outcome outcome = run(call({library}));
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.out, ContainsRegex("problem +cache +every open drops[^\n]*Fix: [^\n]*kernel_cache"));
  EXPECT_THAT(outcome.out, ContainsRegex("warning +hold +[^\n]*More drops a page that is held"));
}

TEST_F(Doctor, SeesWhatIsCachedOnAKernelWithoutCachestat) {
  NEEDS_FUSE();
  const SlowNas nas;
  make_library(nas.source(), {.page_size = 100 << 10});
  const auto examine = [&] { return refuse_calls({cachestat_call}, ENOSYS) ? run(call({nas.path()})).out : ""; };
  EXPECT_THAT(std::async(std::launch::async, examine).get(),
              AllOf(ContainsRegex("ok +cache"), ContainsRegex("ok +hold")));
}

TEST_F(Doctor, GivesUpOnADeadMountAndGoesOn) {
  NEEDS_FUSE();
  SlowNas nas;
  make_library(nas.source());
  nas.set({.hang = true});
  const Outcome outcome = run(call({nas.path(), "--storage-timeout", "2"}));
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.out, ContainsRegex("problem +library +[^\n]*no answer in 2 s"));
  EXPECT_THAT(outcome.out, HasSubstr("memory"));
}

TEST_F(Doctor, NamesALibraryThatIsMissingEmptyOrNotGiven) {
  fs::create_directory(scratch / "empty\x1b");
  EXPECT_THAT(run(call({scratch / "nowhere"})).out, ContainsRegex("problem +library +[^\n]*nowhere[^\n]*is mounted"));
  const Outcome empty = run(call({scratch / "empty\x1b"}));
  EXPECT_THAT(empty.out, testing::AllOf(HasSubstr("no page or archive"), Not(HasSubstr("\x1b"))));
  EXPECT_EQ(empty.status, 1);
  EXPECT_THAT(run(call({})).out, HasSubstr("no library was named"));
}

TEST_F(Doctor, SaysHowToMakeDataWritableToAUserWhoOwnsNothing) {
  NEEDS_ROOT();
  const Outcome outcome = run(call({}), {.variables = {{"LIBRARY", library}}, .user = 4242});
  EXPECT_THAT(outcome.out, ContainsRegex("problem +data +[^\n]*uid 4242[^\n]*install -d -o 4242"));
  EXPECT_THAT(outcome.out, ContainsRegex("ok +events"));
}

TEST_F(Doctor, DataInTheLibraryIsAProblemSinceTheDaemonRefusesIt) {
  EXPECT_EQ(cli::doctor::data_finding(library / "state", {library}, false).level, Level::problem);
}

TEST_F(Doctor, IsNoNeighbourToTheDaemonWhoseLibraryItFinds) {
  const Daemon daemon({.library = library, .data = scratch / "data"});
  const Outcome outcome = run(call({"--wait", "--wait-seconds", "1"}));
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.out, HasSubstr(library.native()));
  EXPECT_THAT(outcome.out, ContainsRegex("problem +wait +no read was seen[^\n]*another machine"));
  EXPECT_EQ(json_of(daemon.get("/api/status"))["watch"]["seen"], 0);
}

TEST_F(Doctor, WaitNamesTheFileAndWhatWasWarmed) {
  const Daemon daemon({.library = library, .data = scratch / "data"});
  Process doctor(call({"--wait"}));
  ASSERT_TRUE(asks_to_read(doctor));
  std::ignore = read_file(library / "A/1/002.jpg");
  EXPECT_EQ(doctor.wait(), 0);
  EXPECT_THAT(doctor.out(), HasSubstr("saw another program read A/1/002.jpg"));
  EXPECT_THAT(doctor.out(), ContainsRegex("ok +warmed +[0-9] pages[^\n]*page 2 of A/1"));
}

TEST_F(Doctor, WaitFindsNoFaultWhereThereIsNothingToWarm) {
  make_chapter(library / "One-shot", 1);
  const Daemon daemon({.library = library, .data = scratch / "data"});
  Process doctor(call({"--wait"}));
  ASSERT_TRUE(asks_to_read(doctor));
  std::ignore = read_file(library / "One-shot/001.jpg");
  EXPECT_EQ(doctor.wait(), 0);
  EXPECT_THAT(doctor.out(), ContainsRegex("note +warmed +there was nothing to warm"));
}

TEST_F(Doctor, WaitWatchesByItselfWithoutADaemon) {
  Process doctor(call({library, "--wait"}));
  ASSERT_TRUE(asks_to_read(doctor));
  std::ignore = read_file(library / "A/2/001.jpg");
  EXPECT_EQ(doctor.wait(), 0);
  EXPECT_THAT(doctor.out(), HasSubstr("another program read A/2/001.jpg"));
}

TEST(DoctorFindings, ASecondMountOfAShareIsATwinAndABindMountIsNot) {
  const storage::Mount ours{.device = "0:50", .point = "/mnt/nas", .type = "nfs4", .source = "nas:/comics"};
  const storage::Mount bound{.device = "0:50", .point = "/books", .type = "nfs4", .source = "nas:/comics"};
  const storage::Mount other{.device = "0:51", .point = "/films", .type = "nfs4", .source = "nas:/comics2"};
  const storage::Mount twin{.device = "0:52", .point = "/manga", .type = "nfs", .source = "nas:/comics/manga"};
  EXPECT_FALSE(cli::doctor::twin_of(ours, {ours, bound, other}));
  EXPECT_THAT(cli::doctor::twin_of(ours, {ours, twin}).value().message, HasSubstr("again at /manga"));
}

TEST(DoctorFindings, AnOptionThatRcloneHasAlreadyIsNotAdvised) {
  const Scratch scratch;
  const storage::Mount mount{.point = scratch / "cloud", .type = "fuse.rclone"};
  const api::Status status{.storage = {{.point = mount.point,
                                        .type = mount.type,
                                        .advice = "To change that, " + std::string(mount.way_to_keep_cache())}}};
  const auto advises_it_beside = [&](const Arguments& arguments) {
    Arguments stand_in{"sh", "-c", "echo up; kill -STOP $$; exit", "rclone", "mount", "remote:"};
    stand_in.insert(stand_in.end(), arguments.begin(), arguments.end());
    Process rclone(stand_in);
    EXPECT_TRUE(eventually([&] { return !rclone.out().empty(); }));
    std::string said;
    cli::doctor::check_daemon(status, "", [&](const cli::doctor::Finding& finding) { said += finding.message; });
    return said.find("--vfs-cache-mode") != std::string::npos;
  };
  EXPECT_TRUE(advises_it_beside({mount.point, "--vfs-cache-mode", "writes"}));
  EXPECT_TRUE(advises_it_beside({mount.point + "2", "--vfs-cache-mode", "full"}));
  EXPECT_FALSE(advises_it_beside({mount.point + "/", "--vfs-cache-mode", "full"}));
  EXPECT_FALSE(advises_it_beside({mount.point, "-o", "ro,vfs_cache_mode=full"}));
}

TEST(DoctorFindings, ATightMemoryLimitNamesTheSettingToRaise) {
  const auto tight = cli::doctor::memory_finding({.available_bytes = 8ULL << 30, .limit_bytes = 64 << 20}, {});
  EXPECT_EQ(tight.level, Level::warning);
  EXPECT_THAT(tight.fix, HasSubstr("mem_limit"));
  EXPECT_EQ(cli::doctor::memory_finding({.available_bytes = 8ULL << 30}, {}).level, Level::ok);
}

}  // namespace
}  // namespace pagewarm::support
