#pragma once

#include <gmock/gmock.h>

#include <algorithm>
#include <string>
#include <utility>

#include "tests/support/json.h"
#include "tests/support/process.h"

namespace pagewarm::support {

/// perf-bench with these flags, and otherwise as short a run as there is.
inline Arguments bench_command(Arguments flags) {
  for (const auto& [flag, value] :
       {std::pair{"--readers", "1"}, {"--chapters", "1"}, {"--rounds", "1"}, {"--think", "0"}}) {
    if (std::ranges::count(flags, flag) == 0) flags.insert(flags.end(), {flag, value});
  }
  flags.insert(flags.begin(), program("perf-bench"));
  return flags;
}

inline Outcome bench(Arguments flags, const Launch& launch = {}) {
  return run(bench_command(std::move(flags)), launch);
}

inline Json bench_json(Arguments flags, const Launch& launch = {}) {
  flags.emplace_back("--json");
  const Outcome outcome = bench(std::move(flags), launch);
  EXPECT_EQ(outcome.status, 0) << outcome.err;
  return Json::parse(outcome.out);
}

inline void expect_refusal(const Outcome& outcome, int status, const std::string& message) {
  EXPECT_EQ(outcome.status, status) << message;
  EXPECT_THAT(outcome.err, testing::HasSubstr(message));
  EXPECT_EQ(outcome.out, "");
}

}  // namespace pagewarm::support
