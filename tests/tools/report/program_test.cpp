#include <gmock/gmock.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "base/text.h"
#include "tests/support/process.h"
#include "tests/support/scratch.h"
#include "tests/tools/report/planted.h"
#include "tools/terminal/layout.h"

namespace pagewarm::report {
namespace {

using nlohmann::json;
using support::Arguments;
using support::Outcome;
using support::write_file;
using testing::HasSubstr;
using testing::Not;

class PerfReport : public testing::Test {
 protected:
  PerfReport() { write_file(scratch / day, joined(plant({.cause = Cause::storage}))); }

  Outcome perf_report(Arguments arguments, support::Launch launch = {}) {
    arguments.insert(arguments.begin(), support::program("perf-report"));
    launch.folder = scratch.path();
    return support::run(arguments, launch);
  }

  json json_from(Arguments arguments, const support::Launch& launch = {}) {
    arguments.emplace_back("--json");
    const Outcome outcome = perf_report(arguments, launch);
    EXPECT_EQ(outcome.status, 0) << outcome.err;
    return json::parse(outcome.out);
  }

  support::Scratch scratch;
  const std::string day = "data/perf/trace-2026-10-29.jsonl";
};

TEST_F(PerfReport, EveryWayToNameATraceGivesTheSameReport) {
  const json report = json_from({"data"});
  EXPECT_EQ(report["format"], 1);
  EXPECT_EQ(report["verdict"]["cause"], "storage");
  EXPECT_EQ(report["verdict"]["phase"], "firstRead");
  EXPECT_EQ(report["verdict"]["loads"], 180);
  EXPECT_EQ(json_from({"data/perf", day, "data"}), report);
  EXPECT_EQ(json_from({"-"}, {.input = support::read_file(scratch / day)}), report);
  ASSERT_EQ(support::run({"gzip", "-k", scratch / day}).status, 0);
  EXPECT_EQ(json_from({day + ".gz"}), report);
  EXPECT_EQ(json_from({"data"}), report);
}

TEST_F(PerfReport, DaysInOneFolderAreOneMachineAndOtherFoldersAreOthers) {
  write_file(scratch / "data/perf/trace-2026-10-30.jsonl", joined(plant({})));
  write_file(scratch / "other/trace-2026-10-29.jsonl", joined(plant({})));
  const json origins = json_from({"data", "other"})["verdict"]["origins"];
  ASSERT_EQ(origins.size(), 2);
  EXPECT_EQ(origins[0]["loads"], 360);
  EXPECT_EQ(origins[1]["cause"], "none");
}

TEST_F(PerfReport, SinceUntilAndSlowChooseWhatCounts) {
  EXPECT_EQ(json_from({"data", "--since", "2026-10-29T01:30Z", "--until", "2026-10-29T02:30Z"})["verdict"]["loads"],
            60);
  EXPECT_EQ(json_from({"data", "--since", "2026-10-30"})["verdict"]["cause"], "insufficient-data");
  EXPECT_EQ(json_from({"data", "--slow", "5000"})["verdict"]["cause"], "none");
}

TEST_F(PerfReport, TheVerdictComesFirstAndEmptySectionsAreLeftOut) {
  const Outcome plain = perf_report({"data"});
  EXPECT_THAT(plain.out, testing::StartsWith("Verdict: storage"));
  EXPECT_THAT(plain.out, HasSubstr("Storage probe"));
  EXPECT_THAT(plain.out, Not(HasSubstr("Scraper calls")));
  EXPECT_EQ(plain.err, "");
  EXPECT_THAT(perf_report({"data"}, {.terminal = true}).out, HasSubstr("\x1b[31mstorage"));
}

TEST_F(PerfReport, NamesStayTextAndLinesFitOnTheTerminalAndThePage) {
  std::string name = "<script>alert(1)</script>\x1b[2J\n";
  for (int i = 0; i < 60; ++i) name.insert(0, "漫画");
  const double t = midnight + 4e6;
  write_file(
      scratch / day,
      joined(plant({.cause = Cause::standby, .source = name.substr(name.size() - 40)}) + plant({.cause = Cause::scan}) +
             Lines{line_at(t, trace::Request{.path = name, .ms = 99'000, .access = 1}),
                   line_at(t, trace::Request{.method = "<i>", .path = name.substr(300), .ms = 9e8}),
                   line_at(t, trace::Scraper{.endpoint = name.substr(300), .ms = 5})}));
  const std::string text = perf_report({"data", "--html", "page.html"}).out;
  EXPECT_THAT(text, HasSubstr("<script>alert(1)</script>\\u{1b}"));
  EXPECT_THAT(text, Not(HasSubstr("\x1b")));
  for (const std::string_view line : pagewarm::split(text, '\n')) EXPECT_LE(terminal::width_of(line), 100) << line;
  const std::string page = support::read_file(scratch / "page.html");
  EXPECT_THAT(page, testing::AllOf(HasSubstr("&#60;script&#62;"), HasSubstr("<svg"), HasSubstr("class=\"bar\"")));
  EXPECT_THAT(page, Not(testing::AnyOf(HasSubstr("<script"), HasSubstr("<i>"), HasSubstr("src="), HasSubstr("href="))));
}

TEST_F(PerfReport, ABaselineAndADiffOfSavedReportsAgree) {
  write_file(scratch / "slower.jsonl", joined(plant({.read_factor = 4})));
  write_file(scratch / "before.json", json_from({"data"}).dump());
  const json after = json_from({"slower.jsonl", "--baseline", "before.json"});
  write_file(scratch / "after.json", after.dump());
  EXPECT_GT(after["diff"]["established"], 0);
  EXPECT_EQ(json_from({"--diff", "before.json", "after.json"})["diff"], after["diff"]);
  EXPECT_EQ(json_from({"data", "--baseline", "before.json"})["diff"]["established"], 0);
}

TEST_F(PerfReport, AReportOfFormatOneStillServesAsABaseline) {
  const json diff = json_from({"data", "--baseline", REPORT_FIXTURES "/report-format-1.json"})["diff"];
  const auto row = std::ranges::find_if(diff["rows"], [](const json& one) { return one["phase"] == "firstRead"; });
  EXPECT_EQ((*row)["verdict"], "established");
  EXPECT_THAT((*row)["note"].get<std::string>(), HasSubstr("before 42.764 to 46.218 (n=8)"));
}

TEST_F(PerfReport, EachMistakeGetsItsMessageAndExitStatus) {
  write_file(scratch / "notes.txt", "not a trace\n");
  write_file(scratch / "empty/perf/trace.on", "");
  const std::vector<std::tuple<Arguments, int, std::string>> mistakes{
      {{}, 2, "name a trace"},
      {{"data", "--since", "lately"}, 2, "--since"},
      {{"data", "--since", "1h", "--until", "2h"}, 2, "earlier"},
      {{"data", "--slow", "-1"}, 2, "--slow"},
      {{"data", "--html", day}, 2, "overwrite"},
      {{"data", "--diff", "a", "b"}, 2, "--baseline"},
      {{"missing"}, 1, "no such file"},
      {{"empty"}, 1, "touch DATA/perf/trace.on"},
      {{"notes.txt"}, 1, "not a trace"},
      {{"missing", "--baseline", "notes.txt"}, 1, "notes.txt"},
      {{"data", "--html", "missing/page.html"}, 1, "cannot write missing/page.html"},
  };
  for (const auto& [arguments, status, message] : mistakes) {
    const Outcome outcome = perf_report(arguments);
    EXPECT_EQ(outcome.status, status) << message;
    EXPECT_THAT(outcome.err, HasSubstr(message));
  }
}

}  // namespace
}  // namespace pagewarm::report
