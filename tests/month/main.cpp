// Prints the score of a set of recordings: by program, or with --rules with each of the policy's rules taken out.

#include <fmt/core.h>

#include <functional>
#include <string_view>
#include <vector>

#include "tests/month/household.h"

namespace pagewarm::month {
namespace {

using engine::Policy;

constexpr unsigned months = 3;

Score score_of(Month month) {
  Score sum;
  const auto add = [](Score::Starts& to, const Score::Starts& more) {
    to = {to.all + more.all, to.waited + more.waited, to.unavoidable + more.unavoidable};
  };
  for (month.seed = 1; month.seed <= months; ++month.seed) {
    const Score score = live_through(month);
    for (const auto& [program, starts] : score.by_program) add(sum.by_program[program], starts);
    add(sum.placed, score.placed);
    add(sum.unplaced, score.unplaced);
    sum.read_in_vain += score.read_in_vain;
    sum.wake_ups_caused += score.wake_ups_caused;
    sum.miscounted += score.miscounted;
  }
  return sum;
}

void print(std::string_view name, const Score& score) {
  fmt::print(
      "{:34} {:3} of {} waited ({:.1f}% at once; the best is {:.1f}%), {} of {} remuxed; {:5} MB a month in vain; {} "
      "wake-ups; count off by {}\n",
      name, score.placed.waited, score.placed.all, 100 * score.placed.share_at_once(), 100 * score.placed.best_share(),
      score.unplaced.waited, score.unplaced.all, score.read_in_vain / months >> 20, score.wake_ups_caused,
      score.miscounted);
  std::fflush(stdout);
}

void print_without_each_rule(Month month) {
  const std::vector<std::pair<std::string_view, std::function<void(Policy&)>>> changes{
      {"no slow start", [](Policy& policy) { policy.slow_start = 0; }},
      {"no limit on loans", [](Policy& policy) { policy.max_loans = 1 << 30; }},
      {"no delay for players", [](Policy& policy) { policy.player_delay = 0s; }},
      {"no sweeps", [](Policy& policy) { policy.sweep_chapters = 1 << 20; }},
      {"attention ignored", [](Policy& policy) { policy.even_odds = 1ms; }},
      {"no credit for a glance", [](Policy& policy) { policy.glance = 0s; }},
      {"no credit for coming back", [](Policy& policy) { policy.max_return_credit = 0s; }},
      {"age ignored", [](Policy& policy) { policy.age_scale = 1000 * 24h; }},
      {"bursts ignored", [](Policy& policy) { policy.burst_scale = 1e9; }},
      {"every place worth reading", [](Policy& policy) { policy.min_chance_per_mb = 0; }},
      {"no settling", [](Policy& policy) { policy.settle = 0s; }},
      {"no pause between rehearsals", [](Policy& policy) { policy.between_rehearsals = 0s; }},
      {"disks always awake", [](Policy& policy) { policy.awake_for = 1000h; }},
      {"no pages around", [](Policy& policy) { policy.pages_around = 0; }},
      {"no sound around", [](Policy& policy) { policy.sound_around = 0s; }},
      {"no span of sound", [](Policy& policy) { policy.sound_span_bytes = 0; }},
      {"no player's buffer", [](Policy& policy) { policy.player_buffer_bytes = 16 << 20; }},
      {"no whole chapters", [](Policy& policy) { policy.whole_chapter_bytes = 0; }},
  };
  for (const auto& [name, change] : changes) {
    change(month.policy = {});
    print(name, score_of(month));
  }
}

}  // namespace
}  // namespace pagewarm::month

int main(int argc, char** argv) {
  using namespace pagewarm::month;
  if (argc < 4) return std::fputs("usage: replay-month SET TITLES_FOR_EACH_PROGRAM DECK_MB [--rules]\n", stderr), 2;
  const Month month{.set = argv[1], .titles = argv[2][0] == '2' ? 2U : 1U, .deck_mb = std::stoull(argv[3])};
  const Score score = score_of(month);
  print("as it is", score);
  if (argc > 4) return print_without_each_rule(month), 0;
  for (const auto& [program, starts] : score.by_program)
    fmt::print("  {:24} {} of {}\n", program, starts.waited, starts.all);
}
