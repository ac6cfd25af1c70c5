#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "tools/report/reading.h"
#include "tools/report/report.h"
#include "trace/line.h"

// Made-up traces with a known cause. Every one has noise in each phase, and a scan in each session.
namespace pagewarm::report {

using Lines = std::vector<std::string>;

/// 2026-10-29T00:00Z.
inline constexpr std::int64_t midnight = 1'793'232'000'000;

enum class Mode { serve, watch, proxy };

struct Planted {
  Cause cause = Cause::none;
  unsigned seed = 1;
  Mode mode = Mode::serve;
  double share = 0.2;     ///< Of the loads that the cause can reach, those that it slows.
  double delay_ms = 600;  ///< It adds from one to three times this.
  int sessions = 3, loads_per_session = 60;
  std::optional<Cause> second;  ///< Slows half as many loads again.
  int outliers = 0;             ///< Slow loads with no cause in common.
  bool only_browser_sees_network = false;
  bool innocent_lag = false;
  bool optional_fields = false;  ///< `idleS`, `cache` and `seen` lines, which other programs leave out.
  double warmed = 0.5;           ///< Of the pages that are not slow.
  double read_factor = 1;
  std::string source;
};

[[nodiscard]] Lines plant(const Planted& planted);

template <class Event>
[[nodiscard]] std::string line_at(double t, const Event& event, std::string_view source = {}) {
  std::string line;
  trace::append_line(line, trace::WallTime(std::chrono::milliseconds(static_cast<std::int64_t>(t))), event, source);
  return line;
}

[[nodiscard]] std::string joined(const Lines& lines);
[[nodiscard]] Lines operator+(Lines first, const Lines& second);

/// Each element is one machine's trace.
[[nodiscard]] Report report_of(const std::vector<Lines>& machines, const Options& options = {});

}  // namespace pagewarm::report
