#include "base/text.h"
#include "tests/e2e/faults/under_fault.h"
#include "tests/support/faults/shifted_clock.h"

namespace pagewarm::support {
namespace {

constexpr std::chrono::sys_days new_year = std::chrono::year(2030) / 1 / 1;

double number_in(std::string_view line, const std::string& field) {
  return std::stod(std::string(line.substr(line.find('"' + field + "\":") + field.size() + 3)));
}

class ClockFault : public UnderFault {
 protected:
  void SetUp() override {
    clock_.set(new_year - 1h);
    start({.flags = {"--trace", "--trace-days", "1"}, .variables = clock_.variables()});
  }

  [[nodiscard]] std::filesystem::path file_of(const std::string& date) const {
    return daemon_->data() / ("perf/trace-" + date + ".jsonl");
  }

  /// Each has to be of that day, and to have taken no step of the clock for time spent.
  [[nodiscard]] std::size_t pages_traced_on(const std::string& date, std::chrono::sys_days day) const {
    const std::string text = read_file(file_of(date));
    for (const std::string_view line : split(trimmed(text), '\n')) {
      const std::chrono::sys_time<std::chrono::duration<double>> time(number_in(line, "t") * 1ms);
      EXPECT_TRUE(std::chrono::floor<std::chrono::days>(time) == day) << line;
      if (count_in(line, R"("k":"req")") == 0) continue;
      EXPECT_GE(number_in(line, "ms"), 0) << line;
      EXPECT_LT(number_in(line, "ms"), to_ms(patience)) << line;
    }
    return count_in(text, R"("path":"/files/)");
  }

  ShiftedClock clock_;
};

TEST_F(ClockFault, MidnightUnderLoadLosesNoLineAndRemovesOnlyTheOldestDay) {
  SteadyReader reader(*daemon_, library_);
  ASSERT_TRUE(reader.goes_on() && traces());
  write_file(file_of("2029-12-30"), "");
  clock_.set(new_year - 1s);
  ASSERT_TRUE(eventually([&] { return exists(file_of("2030-01-01")) && !exists(file_of("2029-12-30")); }));
  ASSERT_TRUE(reader.goes_on());
  const std::size_t pages = reader.stop();
  ASSERT_EQ(daemon_->stop(), 0);

  const std::size_t before = pages_traced_on("2029-12-31", new_year - std::chrono::days(1));
  const std::size_t after = pages_traced_on("2030-01-01", new_year);
  EXPECT_GT(std::min(before, after), 0);
  EXPECT_EQ(before + after, pages);
}

TEST_F(ClockFault, StepsEitherWayUnderLoadTimeNothingOutAndLoseNoLine) {
  SteadyReader reader(*daemon_, library_);
  HttpClient idle(daemon_->port());
  ASSERT_EQ(idle.get("/healthz").status, 200);
  for (const auto& [step, said] : {std::pair{5h, "jumped forward by 18000 s"}, {-7h, "jumped back by 25200 s"}}) {
    ASSERT_TRUE(reader.goes_on());
    clock_.step(step);
    EXPECT_EQ(times_said(said), 1);
    EXPECT_TRUE(reader.goes_on() && traces());
    EXPECT_EQ(idle.get("/healthz").status, 200);
  }
  const std::size_t pages = reader.stop();
  ASSERT_EQ(daemon_->stop(), 0);
  EXPECT_EQ(times_said("the clock has jumped"), 2);
  EXPECT_EQ(pages_traced_on("2029-12-31", new_year - std::chrono::days(1)) + pages_traced_on("2030-01-01", new_year),
            pages);
}

TEST_F(ClockFault, ThePageSavedLastIsWhereReadingContinuesAfterAStepBack) {
  ASSERT_EQ(save("A/1", "005.jpg").status, 204);
  clock_.step(-24h);
  ASSERT_EQ(save("A/2", "002.jpg").status, 204);
  const std::string recent = daemon_->get("/api/saved/").body;
  EXPECT_THAT(recent, AllOf(HasSubstr("A/2/002.jpg"), Not(HasSubstr("A/1/005.jpg"))));
}

}  // namespace
}  // namespace pagewarm::support
