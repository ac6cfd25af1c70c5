#include "trace/recorder.h"

#include <gmock/gmock.h>

#include "trace/verdict/verdict.h"

namespace pagewarm::verdict {
namespace {

using trace::Recorder;

std::string text_of(const trace::Line& line) {
  std::string text;
  const auto append = [&](const auto& event) {
    if constexpr (requires { event.fields(); }) {
      trace::append_line(text, trace::WallTime(std::chrono::milliseconds(line.t)), event, line.source, line.missing);
    }
  };
  std::visit(append, line.event);
  return text;
}

class Flight : public testing::Test {
 protected:
  void read_pages(int count, double ms, std::int64_t pause_ms = 2000) {
    for (int page = 0; page < count; ++page) {
      t_ += pause_ms;
      const trace::Request load{.method = "GET",
                                .path = "/files/A Long Series Name/Chapter 112/017.jpg",
                                .status = 200,
                                .ms = ms,
                                .access = 1,
                                .stat = 2,
                                .open = 3,
                                .first = ms,
                                .read_end = ms,
                                .disk = ms,
                                .net_wait = 0,
                                .cache = "cold",
                                .idle_s = 1,
                                .user = "somebody"};
      recorder_->take({.t = t_, .event = load});
      recorder_->take({.t = t_, .event = trace::PageUsed{"A Long Series Name/Chapter 112", page, ms < 300, 20}});
    }
  }

  [[nodiscard]] Analysis analysis(std::int64_t since = 0) const {
    const auto read = [&](const LineSink& sink) {
      for (const Recorder::Block& block : recorder_->snapshot()) block.for_each(since, sink);
    };
    return analyse_recent(read, false);
  }

  void shrink() { recorder_.emplace(Recorder::Limits{2 * Recorder::Block::capacity, 2 * Recorder::Block::capacity}); }

  std::optional<Recorder> recorder_{std::in_place};
  std::int64_t t_ = 1'000'000;
};

TEST_F(Flight, GivesBackEveryKindOfEventAsItCame) {
  std::vector<std::string> given, kept;
  const auto give = [&](auto event) {
    trace::for_each_field(event, [&]<class Value>(const auto& field, Value& value) {
      if constexpr (std::is_assignable_v<Value&, trace::Text>) {
        value = field.name;
      } else {
        value = true;
      }
    });
    const trace::Line line{++t_, "komga", event, 0b10};
    given.push_back(text_of(line));
    recorder_->take(line);
  };
  std::apply([&](auto... events) { (give(events), ...); }, trace::AllEvents{});
  const auto snapshot = recorder_->snapshot();
  read_pages(1, 5);
  for (const auto& block : snapshot) block.for_each(0, [&](const trace::Line& line) { kept.push_back(text_of(line)); });
  EXPECT_THAT(kept, testing::UnorderedElementsAreArray(given));
}

TEST_F(Flight, TheLongestTextsFitInABlock) {
  const std::string text(100'000, 'x');
  const trace::Request request{.method = text, .path = text, .status = 200, .access = 0, .cache = text, .user = text};
  for (int i = 0; i < 40; ++i) recorder_->take({++t_, text, request});
  EXPECT_EQ(verdict_on(analysis()).loads, 40U);
}

TEST_F(Flight, OneShortChapterIsEnoughForAVerdict) {
  read_pages(9, 900);
  EXPECT_EQ(verdict_on(analysis()).cause, Cause::insufficient_data);
  read_pages(1, 900);
  EXPECT_EQ(verdict_on(analysis()).cause, Cause::storage);
}

TEST_F(Flight, KeepsAnHourOfFourReadersWhole) {
  read_pages(7200, 20, 500);
  EXPECT_EQ(analysis().figures[Series::server_total].count(), 7200U);
  EXPECT_EQ(analysis(t_ - 59'999).figures[Series::server_total].count(), 120U);
}

TEST_F(Flight, AFloodPushesOutNoSlowPageAndLeavesItAsRareAsItWas) {
  shrink();
  read_pages(200, 900);
  read_pages(2000, 5, 20);
  const Analysis found = analysis();
  const Verdict verdict = verdict_on(found);
  EXPECT_GT(found.figures[Total::omitted_loads], 1000U);
  EXPECT_EQ(verdict.cause, Cause::storage);
  EXPECT_THAT(verdict.summary, testing::StartsWith("200 of 2,200 page loads took 300 ms or more"));
  EXPECT_EQ(found.figures.hit_rate()->hits, 2000U);
  EXPECT_EQ(found.figures.hit_rate()->pages, 2200U);
  EXPECT_EQ(found.slowest.front().path, "/files/A Long Series Name/Chapter 112/017.jpg");
}

TEST_F(Flight, QuickPagesAreForgottenWithTheSlowOnesOfTheirTime) {
  shrink();
  for (int round = 0; round < 500; ++round) {
    read_pages(9, 900);
    read_pages(1, 5);
  }
  const Verdict verdict = verdict_on(analysis());
  EXPECT_LT(verdict.slow, 1000U);
  EXPECT_NEAR(static_cast<double>(verdict.slow) / static_cast<double>(verdict.loads), 0.9, 0.1);
}

}  // namespace
}  // namespace pagewarm::verdict
