#include "tools/cli/live/dashboard.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <optional>

#include "base/escape.h"
#include "base/text.h"
#include "tools/cli/live/wording.h"
#include "tools/terminal/layout.h"

namespace pagewarm::cli::live {
namespace {

constexpr std::size_t max_readers_shown = 8;

std::optional<double> figure_in(const Figures& figures, const std::string& name) {
  if (name == "hitRate") {
    const double hits = figure_in(figures, "hits").value_or(0), all = hits + figure_in(figures, "misses").value_or(0);
    return all > 0 ? std::optional(100 * hits / all) : std::nullopt;
  }
  const auto found = figures.find(name);
  return found == figures.end() ? std::nullopt : std::optional(found->second);
}

struct Plot {
  const char *label, *figure, *unit;
  double least_scale;  ///< So that noise near zero does not fill the plot.
};

/// Its label, the latest figure, the peak and a plot. A gap is an interval that had no such figure.
std::vector<std::string> plot_row(const std::deque<Figures>& history, const Plot& plot, const terminal::Style& style) {
  constexpr std::array bars{"▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"};
  std::optional<double> latest;
  double peak = 0;
  for (const Figures& figures : history) {
    if (const auto value = figure_in(figures, plot.figure)) peak = std::max(peak, latest.emplace(*value));
  }
  if (!latest) return {plot.label, "-"};
  std::string line;
  for (const Figures& figures : history) {
    const auto value = figure_in(figures, plot.figure);
    line +=
        value ? bars[std::lround(std::max(*value, 0.0) / std::max(peak, plot.least_scale) * (bars.size() - 1))] : " ";
  }
  return {plot.label, short_number(*latest), plot.unit, style.dim("peak " + short_number(peak)), style.accent(line)};
}

std::string plots(const std::deque<Figures>& history, const terminal::Style& style) {
  terminal::Table table({terminal::Align::left, terminal::Align::right});
  for (const Plot& plot :
       {Plot{"page p95", "pageP95", "ms", 10}, Plot{"hit rate", "hitRate", "%", 100},
        Plot{"loop lag", "lagMax", "ms", 20}, Plot{"cpu", "cpu", "%", 10}, Plot{"memory", "rss", "MB", 32}}) {
    table.add(plot_row(history, plot, style));
  }
  return table.text();
}

std::string read_ahead_line(const api::ReadAheadStatus& ahead) {
  if (!ahead.on) return "read-ahead  off\n";
  return fmt::format("read-ahead  {} queued, {} of {} reading, {} of {} unread, {} wasted\n", ahead.queue,
                     ahead.in_flight, ahead.width, human_bytes(ahead.unread_bytes), human_bytes(ahead.budget_bytes),
                     human_bytes(ahead.wasted_bytes));
}

std::string storage_lines(const std::vector<api::MountStatus>& mounts, const terminal::Style& style, bool names) {
  std::string text;
  for (const api::MountStatus& mount : mounts) {
    const std::string health = mount.stuck > 0 ? style.bad(fmt::format("{} stuck", mount.stuck)) : style.good("ok");
    text += fmt::format("storage     {}{}: {}, {} busy, {} queued\n", printable(mount.type),
                        names ? " at " + printable(mount.point) : "", health, mount.running, mount.queued);
  }
  return text;
}

std::string reader_table(std::vector<api::ReaderStatus> readers, const terminal::Style& style, bool names) {
  if (readers.empty()) return "Nobody is reading.\n";
  std::ranges::sort(readers, {}, &api::ReaderStatus::idle_s);
  const std::size_t hidden = readers.size() - std::min(readers.size(), max_readers_shown);
  readers.resize(readers.size() - hidden);

  terminal::Table table;
  table.add({style.dim("reader"), style.dim("seen by"), style.dim("page"), style.dim("warm ahead"), style.dim("idle"),
             names ? style.dim("chapter") : ""});
  for (const api::ReaderStatus& reader : readers) {
    table.add({std::to_string(reader.id), printable(reader.source), fmt::format("{}/{}", reader.page, reader.pages),
               fmt::format("{}, {}", terminal::counted(reader.lead_pages, "page"), human_bytes(reader.lead_bytes)),
               terminal::human_duration(from_seconds(reader.idle_s)), names ? printable(reader.chapter) : ""});
  }
  return table.text() + (hidden > 0 ? fmt::format("and {} more\n", hidden) : "");
}

}  // namespace

std::string render(const Dashboard& dashboard, const terminal::Style& style, bool names) {
  const api::Status& status = dashboard.status;
  std::string text =
      fmt::format("{}  up {}, {}, trace {}, mode {}\n\n", style.bold("pagewarmd " + printable(status.version)),
                  terminal::human_duration(from_seconds(status.uptime_s)),
                  status.ready ? terminal::counted(status.connections, "connection") : style.warning("not ready"),
                  status.trace.on ? "on" : "off", printable(dashboard.profiler.mode));
  text += plots(dashboard.history, style) + "\n";
  text += read_ahead_line(status.read_ahead) + storage_lines(status.storage, style, names) + "\n";
  text += reader_table(status.readers, style, names) + "\n";
  return text + (dashboard.hotspots.hotspots.empty() ? "Nothing has been measured yet.\n"
                                                     : hotspot_table(dashboard.hotspots, style));
}

}  // namespace pagewarm::cli::live
