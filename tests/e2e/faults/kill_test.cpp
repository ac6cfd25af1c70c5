#include <fmt/core.h>

#include <random>

#include "tests/e2e/faults/under_fault.h"
#include "tests/support/faults/shifted_clock.h"

namespace pagewarm::support {
namespace {

class Killed : public UnderFault {
 protected:
  static constexpr int pages = 400;
  static constexpr std::uintmax_t day_cap = 1 << 20;

  Killed() {
    clock_.set(std::chrono::sys_days(std::chrono::year(2030) / 1 / 1) + 12h);
    make_chapter(library_ / "C/1", pages, 64);
  }

  static std::string page_name(int save) { return fmt::format("{:03}.jpg", save % pages + 1); }

  void restart() {
    start({.flags = {"--trace", "--trace-max-mb", "1"}, .variables = clock_.variables(), .data = data_});
  }

  /// Saves page after page, and fills the trace, until the daemon has gone.
  void keep_busy(HttpClient& client) {
    const auto save_next = [&] {
      const std::string body = fmt::format(R"({{"page": "{}"}})", page_name(confirmed_ + 1));
      return client.fetch({.method = "PUT", .target = "/api/progress/C/1", .body = body}).status == 204;
    };
    while (save_next()) {
      ++confirmed_;
      for (int line = 0; line < 4; ++line) client.get("/" + std::string(20'000, 'x'));
    }
  }

  void pause_up_to(Duration most) { std::this_thread::sleep_for(most * (random_() % 1000) / 1000); }

  ShiftedClock clock_;
  const std::filesystem::path data_ = scratch_ / "data", today_ = data_ / "perf/trace-2030-01-01.jsonl";
  std::atomic<int> confirmed_ = 0;
  std::mt19937 random_{20300101};
};

TEST_F(Killed, AtAnyMomentOfWorkItLosesNoConfirmedPageAndKeepsTheDaysCap) {
  restart();
  int kills = 0;
  for (int at_the_cap = 0; kills < 8 || at_the_cap < 3; ++kills) {
    ASSERT_LT(kills, 200) << "the trace never reached its cap";
    HttpClient client(daemon_->port());
    const int before = confirmed_;
    std::jthread busy([&] { keep_busy(client); });
    EXPECT_TRUE(eventually([&] { return confirmed_ > before + 1 && exists(today_); }));
    pause_up_to(200ms);
    EXPECT_EQ(daemon_->stop(SIGKILL), 128 + SIGKILL);
    busy.join();
    at_the_cap += count_in(read_file(today_), R"("why":"cap")") > 0 ? 1 : 0;
    ASSERT_LE(std::filesystem::file_size(today_), day_cap);

    restart();
    // The save that was under way may have been made without being confirmed.
    ASSERT_TRUE(has_saved("C/1", page_name(confirmed_)) || has_saved("C/1", page_name(confirmed_ + 1))) << kills;
    ASSERT_TRUE(answers_commands());
  }
  EXPECT_LE(unreadable_lines(), kills);
}

TEST_F(Killed, AtAnyMomentOfItsFirstStartItStartsAgain) {
  const TimePoint began = Clock::now();
  restart();
  ASSERT_EQ(save("A/1", "002.jpg").status, 204);
  const Duration first_start = Clock::now() - began;

  for (int kill = 0; kill < 10; ++kill) {
    daemon_.reset();
    std::filesystem::remove_all(data_);
    {
      const Process killed({program("pagewarmd"), "--library", library_, "--data", data_, "--listen", "127.0.0.1:0"});
      pause_up_to(first_start);
    }
    restart();
    ASSERT_EQ(save("A/1", "002.jpg").status, 204) << kill;
    ASSERT_TRUE(answers_commands());
    ASSERT_THAT(daemon_->log(), Not(AnyOf(HasSubstr("warning"), HasSubstr("error"))));
  }
}

}  // namespace
}  // namespace pagewarm::support
