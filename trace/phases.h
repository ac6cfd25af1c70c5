#pragma once

#include <algorithm>
#include <array>
#include <bitset>

#include "trace/events.h"
#include "trace/measure.h"

// From the marks and totals in a request's event to the time that each phase took. The report, the profiler and the
// metrics all go by this.
namespace pagewarm::trace {

/// A page load's phases, as measure points and metrics name them. Their samples come just before the load's own.
inline constexpr std::array<Name, 7> phase_names{"access",   "stat",    "open",    "firstRead",
                                                 "readRest", "netWait", "upstream"};

/// A line's number as a duration: none is negative, and none overflows a sum.
[[nodiscard]] constexpr float clamp_ms(double value) {
  return value > 0 ? static_cast<float>(std::min(value, 1e9)) : 0;
}

/// A file of the library, or an image through the proxy.
[[nodiscard]] constexpr bool is_page(const Request& request) { return request.access || request.image.value_or(false); }

/// A chapter that is one file, which a service opens once and then reads page by page.
[[nodiscard]] bool names_a_whole_chapter(Text path);

/// Cuts a request for video or audio off at its first bytes: a player takes the rest only as fast as it plays.
[[nodiscard]] Request as_waited_for(Request request);

/// From here a page load is slow, unless the user says otherwise.
inline constexpr float default_slow_ms = 300;

/// An error that came at once, or a client that left before any answer. No figure may take it for a quick page.
[[nodiscard]] constexpr bool failed_quickly(const Request& request, float slow_ms = default_slow_ms) {
  return request.status >= 400 && request.ms < slow_ms;
}

/// In the order of `phase_names`.
struct PhaseTimes {
  std::array<float, phase_names.size()> ms{};
  std::bitset<phase_names.size()> finished;

  /// Whether the request came as far as this phase.
  [[nodiscard]] bool began(std::size_t phase) const { return finished[phase] || ms[phase] > 0; }
};

/// Time that the client held the stream up goes to `netWait`, and a failed load's last wait to the phase that it never
/// finished.
[[nodiscard]] PhaseTimes phase_times(const Request& request);

}  // namespace pagewarm::trace
