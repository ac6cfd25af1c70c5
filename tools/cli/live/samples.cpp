#include "tools/cli/live/samples.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstdio>
#include <ctime>
#include <optional>
#include <string_view>
#include <utility>

#include "base/escape.h"
#include "base/text.h"
#include "tools/terminal/layout.h"
#include "trace/phases.h"

namespace pagewarm::cli::live {
namespace {

constexpr double routine_ms = 100, slow_load_ms = 300;

bool is_of_a_request(const api::Sample& sample) { return sample.category == "request" || sample.category == "proxy"; }

bool is_phase(const api::Sample& sample) {
  return is_of_a_request(sample) &&
         std::ranges::any_of(trace::phase_names, [&](trace::Name name) { return sample.name == name.text(); });
}

/// Prints samples. A page load is one line, which names its longest phase.
class Narrator {
 public:
  explicit Narrator(const TailOptions& options) : options_(options) {}

  void tell(const api::Samples& page) {
    if (page.missed > 0) fmt::print(stderr, "({} samples came too fast to show)\n", page.missed);
    for (const api::Sample& sample : page.samples) {
      const std::string cause = follow_phases(sample);
      if (is_wanted(sample))
        fmt::print("{}\n", options_.json ? api::Wire<api::Sample>::write(sample) : line(sample, cause));
    }
    std::fflush(stdout);
  }

 private:
  std::string follow_phases(const api::Sample& sample) {
    if (is_phase(sample) && (!longest_phase_ || sample.ms > longest_phase_->ms)) longest_phase_ = sample;
    if (!is_of_a_request(sample) || sample.name != "page" || !longest_phase_) return "";
    const api::Sample phase = *std::exchange(longest_phase_, std::nullopt);
    return fmt::format("  {} {} ms", *phase.name, short_number(phase.ms.value_or(0)));
  }

  [[nodiscard]] bool is_wanted(const api::Sample& sample) const {
    if (sample.kind == "marker") return true;
    const bool is_routine = !is_of_a_request(sample) && sample.ms.value_or(routine_ms) < routine_ms;
    if (!options_.all && (sample.kind == "process" || is_phase(sample) || is_routine)) return false;
    return sample.ms.value_or(0) >= options_.slow_ms;
  }

  [[nodiscard]] std::string line(const api::Sample& sample, const std::string& cause) const {
    std::string text = api::describe(sample) + cause;
    if (sample.kind == "marker") text = style_.accent(text);
    if (sample.ms >= slow_load_ms) text = style_.warning(text);
    return fmt::format("{}  {}", style_.dim(time_of_day(sample.t)), text);
  }

  const TailOptions& options_;
  const terminal::Style style_{stdout};
  std::optional<api::Sample> longest_phase_;
};

}  // namespace

Result<> follow_samples(client::Client& daemon, const std::function<void(const api::Samples&)>& got,
                        const std::function<bool()>& cancelled) {
  constexpr std::size_t max_line_bytes = 16 << 20;
  constexpr std::string_view data = "data: ";
  std::string unread;
  const auto take = [&](std::string_view piece) {
    for (std::size_t end = 0; (end = piece.find('\n')) != std::string_view::npos; piece.remove_prefix(end + 1)) {
      unread += piece.substr(0, end);
      if (unread.starts_with(data)) {
        if (const auto page = api::Wire<api::Samples>::read(unread.substr(data.size()))) got(*page);
      }
      unread.clear();
    }
    unread += piece;
    return unread.size() <= max_line_bytes;
  };
  const auto ended =
      daemon.call({.route = "/api/profiler/stream?record=1", .timeout = {}, .on_body = take, .cancelled = cancelled});
  if (cancelled()) return {};
  if (!ended) return fail(ended.error());
  return fail(Fault::system, "pagewarmd ended the stream: it is stopping");
}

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

Result<> run_tail(const TailOptions& options) {
  auto daemon = client::Client::open(options.target);
  if (!daemon) return fail(daemon.error());
  if (const auto state = ask<api::ProfilerState>(*daemon, "GET", "state"); !state) return fail(state.error());
  if (terminal::is_terminal(stderr)) fmt::print(stderr, "Waiting for something to happen. Ctrl-C stops.\n");
  Narrator narrator(options);
  return follow_samples(
      *daemon, [&](const api::Samples& page) { narrator.tell(page); }, [] { return std::ferror(stdout) != 0; });
}

}  // namespace pagewarm::cli::live
