#include "tools/cli/live/wording.h"

#include <fmt/core.h>

#include <ctime>

#include "base/escape.h"
#include "base/text.h"
#include "tools/terminal/layout.h"

namespace pagewarm::cli::live {

std::string time_of_day(std::int64_t epoch_ms) {
  const std::time_t seconds = epoch_ms / 1000;
  std::tm local{};
  ::localtime_r(&seconds, &local);
  return fmt::format("{:02}:{:02}:{:02}.{:03}", local.tm_hour, local.tm_min, local.tm_sec, epoch_ms % 1000);
}

std::string short_number(double value) { return fmt::format("{:.{}f}", value, value >= 100 ? 0 : value >= 10 ? 1 : 2); }

std::string hotspot_table(const api::Hotspots& table, const terminal::Style& style) {
  using enum terminal::Align;
  terminal::Table rows({left, left, right, right, right, right, right});
  std::vector<std::string> heading{"category", "name", "count", "p50 ms", "p95 ms", "max ms", "bytes"};
  for (std::string& word : heading) word = style.dim(word);
  rows.add(std::move(heading));
  for (const api::Hotspot& spot : table.hotspots) {
    const auto time = [&](double ms) { return spot.max > 0 ? short_number(ms) : "-"; };
    rows.add({printable(spot.category), printable(spot.name), std::to_string(spot.count), time(spot.p50),
              time(spot.p95), time(spot.max), spot.bytes > 0 ? human_bytes(spot.bytes) : "-"});
  }
  return rows.text();
}

}  // namespace pagewarm::cli::live
