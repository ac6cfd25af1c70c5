#include "daemon/systemd.h"

#include <fmt/core.h>
#include <systemd/sd-daemon.h>

#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <utility>

#include "base/escape.h"

namespace pagewarm::daemon {
namespace {

Duration reporting_period() {
  constexpr Duration longest = 2s;
  std::uint64_t watchdog_us = 0;
  if (sd_watchdog_enabled(0, &watchdog_us) <= 0) return longest;
  return std::min<Duration>(longest, std::chrono::microseconds(watchdog_us / 3));
}

}  // namespace

std::string status_line(const api::Status& status) {
  std::string line;
  for (const api::MountStatus& mount : status.storage) {
    if (mount.health != "ok") line += fmt::format("{} does not answer; ", printable(mount.point));
  }
  std::uint64_t chapters = 0;
  for (const api::RootStatus& root : status.roots) {
    chapters += root.chapters;
    if (root.state == "ready") continue;
    line += fmt::format("{}: {}; ", printable(root.folder), printable(root.problem.value_or(root.state)));
  }
  line += fmt::format("{} chapter{}; {} reading", chapters, chapters == 1 ? "" : "s", status.readers.size());
  if (const auto rate = status.read_ahead.hit_rate) line += fmt::format("; {:.0f}% of pages warm in time", *rate * 100);
  if (status.trace.on) line += "; tracing";
  return line;
}

Systemd::Systemd(loop::Loop& loop, std::function<api::Status()> status)
    : status_(std::move(status)), timer_(loop, [this] { report(); }) {}

void Systemd::ready() {
  if (std::getenv("NOTIFY_SOCKET") == nullptr) return;
  report();
  sd_notify(0, "READY=1");
  timer_.every(reporting_period());
}

void Systemd::stopping() {
  timer_.cancel();
  sd_notify(0, "STOPPING=1\nSTATUS=stopping");
}

void Systemd::report() {
  std::string line = status_line(status_());
  sd_notify(0, (line == line_ ? "WATCHDOG=1" : "WATCHDOG=1\nSTATUS=" + line).c_str());
  line_ = std::move(line);
}

}  // namespace pagewarm::daemon
