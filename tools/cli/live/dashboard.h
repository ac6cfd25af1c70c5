#pragma once

#include <deque>
#include <map>
#include <string>

#include "daemon/api/profiler.h"
#include "daemon/api/status.h"
#include "tools/terminal/style.h"

namespace pagewarm::cli::live {

using Figures = std::map<std::string, double>;

/// What one screen of `pagewarm top` shows.
struct Dashboard {
  static constexpr std::size_t history_length = 40;

  api::Status status;
  api::ProfilerState profiler;
  api::Hotspots hotspots;
  std::deque<Figures> history;  ///< Process samples, oldest first.
};

/// Without `names` it holds no path, and can be pasted anywhere.
[[nodiscard]] std::string render(const Dashboard& dashboard, const terminal::Style& style, bool names);

}  // namespace pagewarm::cli::live
