#include "tools/bench/report.h"

#include <gmock/gmock.h>

#include <fstream>
#include <nlohmann/json.hpp>
#include <random>

#include "base/text.h"
#include "tests/tools/bench/simulated_server.h"
#include "tools/compare/saved_report.h"
#include "tools/terminal/layout.h"

namespace pagewarm::bench {
namespace {

using nlohmann::json;
using testing::HasSubstr;

/// Pages take 20 to 180 ms, times `slowdown`, or with --ab a tenth of that in the leg with read-ahead.
std::vector<Round> noisy_rounds(const Settings& settings, unsigned seed, double slowdown = 1) {
  std::mt19937 random(seed);
  SimulatedServer server;
  server.delay = [&](const Fetch& fetch) {
    const double share = settings.ab && fetch.read_ahead ? 0.1 : 1;
    return from_seconds(slowdown * share * (0.02 + static_cast<double>(random() % 160'000) / 1e6));
  };
  const Hooks hooks{
      [&] { return api::Status{.read_calls = server.requests.size(), .read_bytes = server.requests.size() << 20}; },
      [](double, std::size_t, const Counts&) { return true; }};
  const auto chapters =
      numbered_chapters(static_cast<int>(settings.chapters_wanted()), static_cast<int>(settings.pages));
  std::vector<Round> rounds = run_rounds(settings, chapters, server, hooks);
  for (Round& round : rounds) round.load = {0.5, 10};
  return rounds;
}

Report report_on(const Settings& settings, std::vector<Round> rounds,
                 const std::optional<compare::Measurements>& baseline = {}) {
  return make_report(settings, std::move(rounds), {{"source", "--url http://nas"}}, baseline).value();
}

TEST(Report, AnUnchangedSystemShowsAChangeAtMostOneTimeInTwenty) {
  const Settings settings{.readers = 1, .chapters = 2, .pages = 4, .think_ms = 20};
  int false_alarms = 0;
  for (unsigned run = 0; run < 100; ++run) {
    const Report before = report_on(settings, noisy_rounds(settings, 2 * run));
    false_alarms += report_on(settings, noisy_rounds(settings, 2 * run + 1), before.measurements).diff->established > 0;
  }
  EXPECT_LE(false_alarms, 5);
}

TEST(Report, ReadsHalfAsSlowAgainAreFoundInAThousandPages) {
  const Settings settings{.pages = 12, .think_ms = 20};
  for (unsigned run = 0; run < 10; ++run) {
    const Report before = report_on(settings, noisy_rounds(settings, 2 * run));
    EXPECT_GT(report_on(settings, noisy_rounds(settings, 2 * run + 1, 1.5), before.measurements).diff->established, 0);
  }
}

TEST(Report, ARoundThatIsSetAsideIsListedAndCountedButMovesNoFigure) {
  const Settings settings{.pages = 3, .rounds = 3};
  std::vector<Round> rounds = noisy_rounds(settings, 1);
  rounds[1].load.average = 900;
  rounds[1].legs[0].wait->max = 5000;
  const Report report = report_on(settings, rounds);
  const json saved = json::parse(report_json(report));
  EXPECT_EQ(saved["rounds"][1]["setAside"], "load 900.00");
  EXPECT_EQ(saved["pages"], 108);
  EXPECT_EQ(saved["wait"]["max"], std::max(rounds[0].legs[0].wait->max, rounds[2].legs[0].wait->max));
  EXPECT_DOUBLE_EQ(saved["total"]["p95"], (rounds[0].legs[0].total->p95 + rounds[2].legs[0].total->p95) / 2);
  EXPECT_THAT(report_text(report, {}), AllOf(HasSubstr("set aside: load 900.00"), HasSubstr("of 2 rounds")));
}

TEST(Report, SaysWhatReadAheadGainsWithinAHundredColumns) {
  const Settings settings{.pages = 3, .ab = true};
  const Report report = report_on(settings, noisy_rounds(settings, 1, 20));
  const std::string text = report_text(report, {});
  EXPECT_THAT(text, testing::ContainsRegex(
                        "^A page was blank for [0-9.]+ ms on average with read-ahead, and [0-9.]+ ms without\\."));
  for (const std::string_view line : split(text, '\n')) EXPECT_LE(terminal::width_of(line), 100) << line;
  const json saved = json::parse(report_json(report));
  EXPECT_GT(saved["ab"]["without"]["ttfb"]["p50"], saved["ttfb"]["p50"]);
  EXPECT_GT(saved["ab"]["diff"]["established"], 0);
}

TEST(Report, TooFewRoundsEstablishNoGain) {
  const Settings settings{.pages = 3, .rounds = 2, .ab = true};
  EXPECT_THAT(report_text(report_on(settings, noisy_rounds(settings, 1)), {}), HasSubstr("without: not established."));
}

TEST(Report, FormatOneStillOpensAndKeepsItsFields) {
  const std::string path = BENCH_FIXTURES "/format-1.json";
  const Settings settings{.pages = 3, .ab = true};
  const Report report = report_on(settings, noisy_rounds(settings, 1), compare::read_report(path, tool_name).value());
  EXPECT_THAT(report.diff->only_in_baseline, testing::IsEmpty());
  for (const compare::Change& row : report.diff->rows) EXPECT_TRUE(row.after) << row.phase << " " << row.column;

  const json fields = json::parse(std::ifstream(path)).flatten(), now = json::parse(report_json(report));
  for (const auto& [field, value] : fields.items()) {
    const bool varies = field.starts_with("/meta/") || field.starts_with("/warnings/");
    EXPECT_TRUE(varies || now.contains(json::json_pointer(field))) << field;
  }
}

}  // namespace
}  // namespace pagewarm::bench
