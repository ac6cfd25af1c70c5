#include "tools/cli/live/top.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <condition_variable>
#include <cstdio>
#include <deque>
#include <map>
#include <mutex>
#include <optional>
#include <thread>
#include <utility>

#include "base/escape.h"
#include "base/numbers.h"
#include "base/text.h"
#include "tools/cli/live/samples.h"
#include "tools/cli/live/screen.h"
#include "tools/terminal/layout.h"

namespace pagewarm::cli::live {
namespace {

using Figures = std::map<std::string, double>;

/// What one screen of `pagewarm top` shows.
struct Dashboard {
  static constexpr std::size_t history_length = 40;

  api::Status status;
  api::ProfilerState profiler;
  api::Hotspots hotspots;
  std::deque<Figures> history;  ///< Process samples, oldest first.
};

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
  double min_scale;  ///< So that noise near zero does not fill the plot.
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
    line += value ? bars[std::lround(std::max(*value, 0.0) / std::max(peak, plot.min_scale) * (bars.size() - 1))] : " ";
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
    const std::string health =
        mount.health != "ok" ? style.bad(fmt::format("{} stuck", mount.stuck)) : style.good("ok");
    text += fmt::format("storage     {}{}: {}, {} busy, {} queued\n", printable(mount.type),
                        names ? " at " + printable(mount.point) : "", health, mount.running, mount.queued);
  }
  return text;
}

std::string reader_table(const api::Status& status, const terminal::Style& style, bool names) {
  std::vector<api::ReaderStatus> readers = status.readers;
  if (readers.empty()) return status.hidden_readers == 0 ? "Nobody is reading.\n" : "Only other users are reading.\n";
  std::ranges::sort(readers, {}, &api::ReaderStatus::idle_s);
  const std::size_t hidden = readers.size() - std::min(readers.size(), max_readers_shown);
  readers.resize(readers.size() - hidden);

  terminal::Table table;
  table.add({style.dim("reader"), style.dim("seen by"), style.dim("page"), style.dim("warm ahead"), style.dim("idle"),
             names ? style.dim("chapter") : ""});
  for (const api::ReaderStatus& reader : readers) {
    const std::string spot =
        reader.percent ? fmt::format("{}%", *reader.percent) : fmt::format("{}/{}", reader.page, reader.pages);
    table.add({std::to_string(reader.id), printable(reader.source), (reader.exact ? "" : "about ") + spot,
               fmt::format("{}, {}", counted(reader.lead_pages, "page"), human_bytes(reader.lead_bytes)),
               human_duration(from_seconds(reader.idle_s)), names ? printable(reader.chapter) : ""});
  }
  return table.text() + (hidden > 0 ? fmt::format("and {} more\n", hidden) : "");
}

/// Without `names` it holds no path, and can be pasted anywhere.
std::string render(const Dashboard& dashboard, const terminal::Style& style, bool names) {
  const api::Status& status = dashboard.status;
  std::string text =
      fmt::format("{}  up {}, {}, trace {}, mode {}\n\n", style.bold("pagewarmd " + printable(status.version)),
                  human_duration(from_seconds(status.uptime_s)),
                  status.ready ? counted(status.connections, "connection") : style.warning("not ready"),
                  status.trace.on ? "on" : "off", printable(dashboard.profiler.mode));
  text += plots(dashboard.history, style) + "\n";
  text += read_ahead_line(status.read_ahead) + storage_lines(status.storage, style, names) + "\n";
  text += reader_table(status, style, names) + "\n";
  return text + (dashboard.hotspots.hotspots.empty() ? "Nothing has been measured yet.\n"
                                                     : hotspot_table(dashboard.hotspots, style));
}

/// Follows the stream on a thread, which keeps the daemon recording, and collects the process samples.
class Follower {
 public:
  explicit Follower(client::Client& daemon)
      : thread_([this, &daemon](const std::stop_token& stop) {
          Result<> ended = follow_samples(
              daemon, [this](const api::Samples& page) { keep(page); }, [&] { return stop.stop_requested(); });
          const std::scoped_lock lock(mutex_);
          ended_ = std::move(ended);
          changed_.notify_all();
        }) {}

  /// Waits up to `limit` for the first sample. Fails once the stream has.
  Result<std::deque<Figures>> history(Duration limit) {
    std::unique_lock lock(mutex_);
    changed_.wait_for(lock, limit, [&] { return !history_.empty() || !ended_; });
    if (!ended_) return fail(ended_.error());
    return history_;
  }

 private:
  void keep(const api::Samples& page) {
    const std::scoped_lock lock(mutex_);
    for (const api::Sample& sample : page.samples) {
      if (sample.values) history_.push_back(*sample.values);
      if (history_.size() > Dashboard::history_length) history_.pop_front();
    }
    changed_.notify_all();
  }

  std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<Figures> history_;
  Result<> ended_;
  std::jthread thread_;
};

Result<Dashboard> gather(client::Client& daemon, Result<std::deque<Figures>> history) {
  if (!history) return fail(history.error());
  Result<api::Status> status = daemon.status();
  if (!status) return fail(status.error());
  auto state = ask<api::ProfilerState>(daemon, "GET", "state");
  if (!state) return fail(state.error());
  auto hotspots = ask<api::Hotspots>(daemon, "GET", "hotspots");
  if (!hotspots) return fail(hotspots.error());
  return Dashboard{std::move(*status), std::move(*state), std::move(*hotspots), std::move(*history)};
}

Result<> print_one_screen(client::Client& daemon, client::Client& listener, bool names) {
  Follower follower(listener);
  const Result<Dashboard> dashboard = gather(daemon, follower.history(5s));
  if (!dashboard) return fail(dashboard.error());
  fmt::print("{}", render(*dashboard, terminal::Style(stdout), names));
  return {};
}

Result<> refresh_until_quit(client::Client& daemon, client::Client& listener, bool names) {
  // It takes a moment to stop, so it goes after the screen has been given back.
  std::optional<Follower> follower;
  const Screen screen;
  follower.emplace(listener);
  const terminal::Style style(stdout);
  for (auto input = Screen::Input::none; input != Screen::Input::quit; input = screen.wait(1s)) {
    if (input == Screen::Input::reset) {
      if (const auto reset = ask<api::ProfilerState>(daemon, "POST", "reset", "{}"); !reset) return fail(reset.error());
    }
    const Result<Dashboard> dashboard = gather(daemon, follower->history({}));
    if (!dashboard) return fail(dashboard.error());
    std::string text = render(*dashboard, style, names);
    screen.show(text.insert(text.find('\n'), style.dim("   q quits, r resets")));
  }
  return {};
}

}  // namespace

Result<> run_top(const TopOptions& options) {
  auto daemon = client::Client::open(options.target);
  auto listener = client::Client::open(options.target);
  if (!daemon || !listener) return fail(daemon ? listener.error() : daemon.error());
  if (const auto state = ask<api::ProfilerState>(*daemon, "GET", "state"); !state) return fail(state.error());
  const bool once = options.once || !terminal::is_terminal(stdout);
  return (once ? print_one_screen : refresh_until_quit)(*daemon, *listener, options.names);
}

}  // namespace pagewarm::cli::live
