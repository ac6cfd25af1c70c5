#pragma once

#include <array>
#include <cstddef>
#include <string_view>

namespace pagewarm::report {

enum class Cause {
  storage,
  standby,
  metadata,
  scan,
  network,
  browser_queue,
  event_loop,
  upstream,
  none,
  insufficient_data
};

/// Those that time can go to.
inline constexpr std::array real_causes{Cause::storage, Cause::standby,       Cause::metadata,   Cause::scan,
                                        Cause::network, Cause::browser_queue, Cause::event_loop, Cause::upstream};

[[nodiscard]] constexpr bool is_real(Cause cause) { return cause < Cause::none; }

/// As reports spell it: never rename one.
[[nodiscard]] constexpr std::string_view name_of(Cause cause) {
  constexpr std::array<std::string_view, 10> names{"storage", "standby",          "metadata",   "scan",
                                                   "network", "browser-queue",    "event-loop", "upstream",
                                                   "none",    "insufficient-data"};
  return names[static_cast<std::size_t>(cause)];
}

}  // namespace pagewarm::report
