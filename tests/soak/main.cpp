// Keeps one daemon under readers and faults, and fails unless its memory, descriptors and threads stay flat.
#include <fmt/core.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <cstdio>
#include <random>

#include "base/text.h"
#include "tests/soak/audience.h"
#include "tests/soak/mishaps.h"
#include "tests/soak/trend.h"
#include "tests/support/faults/resources.h"

namespace pagewarm::soak {
namespace {

constexpr int least_rounds = 4;
constexpr Duration calm = 1s;

struct Gauge {
  const char* name;
  double allowed_rise;
  double (*read)(const support::Footprint&);
  std::vector<double> readings;
};

class Soak {
 public:
  explicit Soak(std::uint32_t seed) : random_(seed), audience_(stage_, seed) {}

  /// Whole rounds, each of every mishap in a new order. False as soon as anything has gone wrong.
  bool run(Duration length) {
    fmt::print("{:>7} {:>7} {:>7} {:>8}", "minutes", "faults", "pages", "refused");
    for (const Gauge& gauge : gauges_) fmt::print(" {:>15}", gauge.name);
    fmt::print("\n");
    for (int round = 0; round < least_rounds || Clock::now() - began_ < length; ++round) {
      std::ranges::shuffle(mishaps_, random_);
      if (!std::ranges::all_of(mishaps_, [this](const Mishap& mishap) { return survives(mishap); })) return false;
      print_round();
    }
    return judge();
  }

 private:
  bool survives(const Mishap& mishap) {
    ++stage_.act;
    mishap.befall(stage_, 500ms + 1ms * (random_() % 3500));
    EXPECT_TRUE(recovers(stage_));
    ++stage_.act;
    std::this_thread::sleep_for(calm);
    if (testing::Test::HasFailure()) {
      fmt::print("FAILED at fault {}: {}\n", stage_.act / 2, mishap.name);
      return false;
    }
    const support::Footprint footprint = support::footprint_of(stage_.daemon.process().pid());
    for (Gauge& gauge : gauges_) gauge.readings.push_back(gauge.read(footprint));
    return true;
  }

  void print_round() const {
    fmt::print("{:7.1f} {:7} {:7} {:8}", to_seconds(Clock::now() - began_) / 60, stage_.act / 2,
               audience_.counts().pages.load(), audience_.counts().refused.load());
    for (const Gauge& gauge : gauges_) {
      const auto [least, most] = std::ranges::minmax(std::span(gauge.readings).last(mishaps_.size()));
      fmt::print(" {:>15}", fmt::format("{:.4g} to {:.4g}", least, most));
    }
    fmt::print("\n");
    std::fflush(stdout);
  }

  [[nodiscard]] bool judge() const {
    const Audience::Counts& counts = audience_.counts();
    fmt::print("\n{} pages were checked and {} saved; the neighbour read {} files.\n", counts.pages.load(),
               counts.saves.load(), counts.neighbours_files.load());
    bool are_flat = true;
    for (const Gauge& gauge : gauges_) {
      const Trend trend(gauge.readings);
      const bool is_flat = trend.is_flat(gauge.allowed_rise);
      fmt::print("{}: at least {:.4g} in the second quarter and {:.4g} in the last; {} more is allowed: {}\n",
                 gauge.name, trend.early, trend.late, gauge.allowed_rise, is_flat ? "flat" : "GROWING");
      are_flat &= is_flat;
    }
    return are_flat;
  }

  using Footprint = support::Footprint;
  std::array<Gauge, 3> gauges_{{
      {"resident MB", 3, [](const Footprint& now) { return static_cast<double>(now.resident_bytes >> 10) / 1024; }},
      {"descriptors", 6, [](const Footprint& now) { return static_cast<double>(now.descriptors); }},
      {"threads", 6, [](const Footprint& now) { return static_cast<double>(now.threads); }},
  }};
  std::mt19937 random_;
  std::vector<Mishap> mishaps_ = all_mishaps();
  Stage stage_;
  Audience audience_;
  const TimePoint began_ = Clock::now();
};

}  // namespace
}  // namespace pagewarm::soak

int main(int argc, char** argv) {
  using namespace pagewarm;
  const auto minutes = parse_number<std::uint16_t>(argc > 1 ? argv[1] : "20");
  const auto seed = parse_number<std::uint32_t>(argc > 2 ? argv[2] : "1");
  if (!minutes || !seed || argc > 3) {
    std::fputs("usage: soak [MINUTES [SEED]]\n", stderr);
    return 2;
  }
  try {
    support::raise_descriptor_limit();
    const bool passed = soak::Soak(*seed).run(std::chrono::minutes(*minutes));
    return passed && !testing::Test::HasFailure() ? 0 : 1;
  } catch (const std::exception& error) {
    fmt::print(stderr, "soak: {}\nIt needs root and FUSE.\n", error.what());
    return 1;
  }
}
