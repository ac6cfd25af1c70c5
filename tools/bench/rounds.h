#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "daemon/api/status.h"
#include "tools/bench/fetcher.h"
#include "tools/bench/machine.h"
#include "tools/bench/reader.h"
#include "tools/bench/settings.h"

namespace pagewarm::bench {

/// One pass of all the readers. A round has one, or with --ab two.
struct Leg {
  bool read_ahead = true;
  bool finished = false;
  Counts counts;
  std::optional<Spread> wait, first_page, next_chapter, ttfb, total;
  std::optional<Spread> floor;                           ///< `total`, for warm pages fetched one at a time.
  std::optional<double> reads_per_page, bytes_per_page;  ///< By the daemon's own counters.
};

struct Round {
  std::vector<Leg> legs;  ///< In the order that they ran.
  Load load;
  bool finished = false;
  bool rereads = false;   ///< The library had run out.
  std::string set_aside;  ///< Why; empty if the round counts.
};

struct Hooks {
  /// Nothing if there is no daemon to ask, or it does not answer.
  std::function<std::optional<api::Status>()> daemon_status;
  /// Called at least ten times a second, with the share of the pages that is done. False ends the run.
  std::function<bool(double done, std::size_t round, const Counts& so_far)> keep_going;
};

/// The order of `count` legs in this round. They take turns to go first, so that none gains from a drift, or from what
/// another leaves behind.
[[nodiscard]] std::vector<std::size_t> running_order(std::size_t count, std::size_t round);

/// Reads `chapters` in order, and from the start again if they run out. It stops early if told to, or if not one page
/// of the first leg arrives.
[[nodiscard]] std::vector<Round> run_rounds(const Settings& settings, std::span<const SharedChapter> chapters,
                                            Fetcher& fetcher, const Hooks& hooks);

[[nodiscard]] Counts counts_of(std::span<const Round> rounds);

/// Which rounds were disturbed by other work. It looks only at the machine and never at the times, so it cannot favour
/// a result. Its limits go by the middle round: a machine that is always busy is what its readers get.
class LoadRule {
 public:
  /// `max_load` replaces the limit on the load average.
  LoadRule(std::span<const Round> rounds, unsigned cores, std::optional<double> max_load);

  [[nodiscard]] std::string text() const;

  /// Gives each round that breaks the rule, or is unfinished, its `set_aside`. If no round would be left it keeps
  /// the finished ones, or failing that the one there is. False if it had to keep any that break the rule.
  bool apply(std::span<Round> rounds) const;

 private:
  [[nodiscard]] std::string objection_to(const Round& round) const;

  double max_load_ = 0;
  std::optional<double> max_cpu_;
};

}  // namespace pagewarm::bench
