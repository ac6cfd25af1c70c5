#include <gmock/gmock.h>

#include "tests/support/json.h"
#include "tests/support/skip.h"

namespace pagewarm::support {
namespace {

using testing::HasSubstr;
using testing::Not;

TEST(Command, AWrongCallExitsWithTwoAndPointsAtHelp) {
  for (const char* wrong : {"--nonsense", "sideways"}) {
    const Outcome outcome = run({program("pagewarm"), "trace", wrong});
    EXPECT_EQ(outcome.status, 2);
    EXPECT_EQ(outcome.out, "");
    EXPECT_THAT(outcome.err, HasSubstr("pagewarm trace --help"));
  }
  EXPECT_EQ(run({program("pagewarm")}).status, 2);
}

TEST(Command, ResultsThatCannotBeWrittenAreAFailure) {
  const Scratch scratch;
  const Outcome outcome =
      run({"sh", "-c", R"("$0" demo "$1" --pages 1 >/dev/full)", program("pagewarm"), scratch / "d"});
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.err, HasSubstr("cannot write the results"));
}

TEST(Command, TheDemoIsALibraryThatTheDaemonServes) {
  const Scratch scratch;
  const Json made = Json::parse(run({program("pagewarm"), "demo", scratch / "demo", "--pages", "2", "--json"}).out);
  const Daemon daemon({.library = scratch / "demo"});
  const Json root = Json::parse(daemon.command({"status", "--json"}).out)["roots"][0];
  EXPECT_EQ(root["series"], made["series"]);
  EXPECT_EQ(root["chapters"], made["chapters"]);
  EXPECT_THAT(daemon.get("/files/Dusk%20Ferry/Chapter%203.cbz/002.png").body, testing::StartsWith("\x89PNG"));
}

TEST(Command, HealthFollowsTheDaemonEvenInADeepDataFolder) {
  const Scratch scratch;
  Daemon daemon({.library = make_library(scratch / "library"), .data = scratch / std::string(150, 'd')});
  EXPECT_EQ(daemon.command({"health"}).status, 0);
  EXPECT_EQ(Json::parse(daemon.command({"health", "--ready", "--json"}).out)["state"], "ready");
  daemon.stop(SIGKILL);
  const Outcome outcome = daemon.command({"health"});
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.err, HasSubstr("no daemon is running"));
}

TEST(Command, AnotherUserIsToldWhoseSocketItIs) {
  NEEDS_ROOT();
  const Scratch scratch;
  const Daemon daemon({.library = make_library(scratch / "library")});
  const Outcome outcome = daemon.command({"status"}, {.user = 4321});
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.err, HasSubstr("running as uid 4321; it belongs to uid 0"));
}

TEST(Command, StatusIsColouredOnlyOnATerminalThatAllowsIt) {
  const Scratch scratch;
  const Daemon daemon({.library = make_library(scratch / "library")});
  EXPECT_THAT(daemon.command({"status", "--url", daemon.url()}).out,
              AllOf(HasSubstr("1 series, 2 chapters"), HasSubstr("has been seen"), Not(HasSubstr("\x1b"))));
  EXPECT_THAT(daemon.command({"status"}, {.terminal = true}).out, HasSubstr("\x1b[1m"));
  EXPECT_THAT(daemon.command({"status"}, {.variables = {{"NO_COLOR", "1"}}, .terminal = true}).out,
              AllOf(HasSubstr("2 chapters"), Not(HasSubstr("\x1b"))));
}

TEST(Command, TheTraceHasSwitchedByTheTimeItReturns) {
  const Scratch scratch;
  const Daemon daemon({.library = make_library(scratch / "library")});
  EXPECT_EQ(Json::parse(daemon.command({"trace", "on", "--json"}).out)["on"], true);
  daemon.get("/files/A/1/001.jpg");
  EXPECT_EQ(await_event(daemon, "req", {{"path", "/files/A/1/001.jpg"}})["status"], 200);
  EXPECT_EQ(daemon.command({"trace", "OFF"}).status, 0);
  EXPECT_THAT(daemon.command({"trace"}).out, HasSubstr("is off"));
  EXPECT_FALSE(exists(daemon.data() / "perf/trace.on"));
}

TEST(Command, TheTracesHintCanBePastedIntoAShell) {
  NEEDS_PROGRAM("bash");
  const Scratch scratch;
  for (const char* name : {"plain", "it's $HOME & more", "new\nline \x1b[31m'"}) {
    const Daemon daemon({.library = make_library(scratch / "library"), .data = scratch / name});
    const std::string hint = daemon.command({"trace"}).out, command = "perf-report ";
    EXPECT_THAT(hint, Not(HasSubstr("\x1b")));
    const std::string word = hint.substr(hint.find(command) + command.size());
    EXPECT_EQ(run({"bash", "-c", "printf '<%s>' " + word}).out, "<" + (scratch / name / "perf").native() + ">");
  }
}

TEST(Command, AnEmptyPathIsAWrongCallAndNotEverything) {
  const Scratch scratch;
  const Daemon daemon({.library = make_library(scratch / "library")});
  for (const char* command : {"warm", "doctor", "demo"}) {
    const Outcome outcome = daemon.command({command, ""});
    EXPECT_EQ(outcome.status, 2) << command;
    EXPECT_THAT(outcome.err, HasSubstr("is empty"));
  }
}

TEST(Command, TakesAnAddressCopiedFromTheReader) {
  const Scratch scratch;
  const Daemon daemon({.library = make_library(scratch / "library")});
  EXPECT_THAT(daemon.command({"status", "--url", daemon.url() + "/#/A/1?page=2"}).out, HasSubstr("2 chapters"));
}

TEST(Command, SaysWhyAForcedTraceStaysOn) {
  const Scratch scratch;
  const Daemon daemon({.library = make_library(scratch / "library"), .flags = {"--trace"}});
  const Outcome outcome = daemon.command({"trace", "off"});
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.err, HasSubstr("PERF_TRACE"));
}

}  // namespace
}  // namespace pagewarm::support
