#pragma once

#include <cstdint>
#include <string>

#include "daemon/api/profiler.h"
#include "tools/terminal/style.h"

// How the live commands put figures.
namespace pagewarm::cli::live {

/// Local time, to the millisecond.
[[nodiscard]] std::string time_of_day(std::int64_t epoch_ms);

/// About three digits, without a unit.
[[nodiscard]] std::string short_number(double value);

[[nodiscard]] std::string hotspot_table(const api::Hotspots& table, const terminal::Style& style);

}  // namespace pagewarm::cli::live
