#pragma once

#include <array>
#include <cstddef>
#include <numeric>
#include <string_view>

namespace pagewarm::report {

/// Where a page load's time can go. The server's phases come first, then what only the browser sees.
enum class Phase {
  access,
  stat,
  open,
  first_read,
  read_rest,
  net_wait,
  upstream,
  queue,
  connect,
  ttfb,           ///< The wait for the first byte, less the server's part of it.
  download,       ///< Likewise.
  cold_upstream,  ///< Waiting for a proxied service that was reading a cold file from slow storage.
};

inline constexpr std::size_t server_phase_count = 7, phase_count = 12;

[[nodiscard]] constexpr std::string_view name_of(Phase phase) {
  constexpr std::array<std::string_view, phase_count> names{"access",   "stat",    "open",     "firstRead",
                                                            "readRest", "netWait", "upstream", "queue",
                                                            "connect",  "ttfb",    "download", "upstream"};
  return names[static_cast<std::size_t>(phase)];
}

inline constexpr std::array<Phase, phase_count> all_phases = [] {
  std::array<Phase, phase_count> phases{};
  for (std::size_t i = 0; i < phase_count; ++i) phases[i] = static_cast<Phase>(i);
  return phases;
}();

/// The phases that wait for the storage.
[[nodiscard]] constexpr bool is_storage(Phase phase) {
  return (phase >= Phase::stat && phase <= Phase::read_rest) || phase == Phase::cold_upstream;
}

/// One value for each of the first `count` phases.
template <class Value, std::size_t count = phase_count>
struct ByPhase {
  std::array<Value, count> values{};

  Value& operator[](Phase phase) { return values[static_cast<std::size_t>(phase)]; }
  const Value& operator[](Phase phase) const { return values[static_cast<std::size_t>(phase)]; }
  [[nodiscard]] Value sum() const { return std::accumulate(values.begin(), values.end(), Value{}); }
  auto operator<=>(const ByPhase&) const = default;
};

/// Milliseconds.
using ServerTimes = ByPhase<float, server_phase_count>;
using LoadTimes = ByPhase<float>;

}  // namespace pagewarm::report
