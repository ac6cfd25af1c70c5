#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "tools/bench/fetcher.h"

namespace pagewarm::bench {

/// Of some times in milliseconds. Percentiles are exact, by nearest rank.
struct Spread {
  double p50 = 0, p95 = 0, p99 = 0, max = 0, mean = 0;
};

/// Nothing if there are no times.
[[nodiscard]] std::optional<Spread> spread_of(std::vector<double> times);

struct Counts {
  struct Cause {
    std::size_t pages = 0;
    std::string example;  ///< Safe to print, and without its query, which may hold a key.
  };

  std::size_t pages = 0, errors = 0;  ///< A page that failed is only an error.
  std::uint64_t bytes = 0;
  std::map<std::string, Cause> causes;

  Counts& operator+=(const Counts& other);
};

/// What some readers met. Times are in milliseconds, and a page that failed has none.
struct Tally {
  Counts counts;
  std::vector<double> wait, first_page, ttfb, total;

  void add(const Fetched& fetched);
};

/// "status 404 (http://nas/A/1.jpg)"
[[nodiscard]] std::string described(const std::string& cause, const Counts::Cause& seen);

}  // namespace pagewarm::bench
