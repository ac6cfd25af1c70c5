#pragma once

#include "tools/report/analysis/moment.h"
#include "trace/events.h"

// From the marks and totals in a line to the time that each phase took.
namespace pagewarm::report {

/// Time that the client held the stream up goes to `netWait`, and a failed load's last wait to the phase that it
/// never finished.
[[nodiscard]] ServerTimes split(const trace::Request& request);

[[nodiscard]] ServerTimes split(const trace::Probe& probe);

/// All of a load that took the server `ms`. The browser, if it reported, adds only what the server did not see.
[[nodiscard]] LoadTimes split(const ServerTimes& server, float ms, const BrowserTiming* browser);

}  // namespace pagewarm::report
