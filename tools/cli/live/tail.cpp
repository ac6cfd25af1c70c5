#include "tools/cli/live/tail.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstdio>
#include <optional>
#include <utility>

#include "tools/cli/live/ask.h"
#include "tools/cli/live/wording.h"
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
