#include "tools/cli/live/profile.h"

#include <fmt/core.h>

#include <cstdio>
#include <utility>

#include "base/escape.h"
#include "base/numbers.h"
#include "tools/cli/live/samples.h"
#include "tools/terminal/layout.h"

namespace pagewarm::cli::live {
namespace {

/// Prints the answer as JSON, or as `words(answer)` has it.
template <class Shape, class Words>
Result<> print_answer(const ProfileOptions& options, const Result<Shape>& answer, Words words) {
  if (!answer) return fail(answer.error());
  fmt::print("{}", options.json ? api::Wire<Shape>::write(*answer) + "\n" : words(*answer));
  return {};
}

template <class Shape>
Result<Shape> ask_once(const ProfileOptions& options, const char* method, const char* name, std::string json = {}) {
  auto daemon = client::Client::open(options.target);
  if (!daemon) return fail(daemon.error());
  return ask<Shape>(*daemon, method, name, std::move(json));
}

Result<> command(const ProfileOptions& options, const char* name, std::string json, std::string_view done) {
  return print_answer(options, ask_once<api::ProfilerState>(options, "POST", name, std::move(json)),
                      [&](const api::ProfilerState&) { return fmt::format("{}\n", done); });
}

/// A reply has a limit, and a ring can be larger.
Result<api::Samples> all_samples(const ProfileOptions& options) {
  auto daemon = client::Client::open(options.target);
  if (!daemon) return fail(daemon.error());
  const auto state = ask<api::ProfilerState>(*daemon, "GET", "state");
  if (!state) return fail(state.error());
  api::Samples all{.cursor = options.cursor};
  for (bool is_more = true; is_more;) {
    const auto page = ask<api::Samples>(*daemon, "GET", fmt::format("samples?cursor={}", all.cursor));
    if (!page) return fail(page.error());
    all.samples.insert(all.samples.end(), page->samples.begin(), page->samples.end());
    all.missed += page->missed;
    all.cursor = page->cursor;
    is_more = !page->samples.empty() && page->cursor < state->cursor;
  }
  return all;
}

void explain_emptiness() {
  fmt::print(stderr, "Nothing has been recorded. `pagewarm profile start` starts a session; then read some pages.\n");
}

}  // namespace

Result<> start_session(const ProfileOptions& options) {
  return command(options, "start", api::Wire<api::SessionOptions>::write(options.session),
                 "Recording. `pagewarm profile hotspots` shows where the time goes.");
}

Result<> stop_session(const ProfileOptions& options) {
  return command(options, "stop", "{}", "Stopped. What was recorded stays until the next start or reset.");
}

Result<> reset_samples(const ProfileOptions& options) { return command(options, "reset", "{}", "Reset."); }

Result<> add_mark(const ProfileOptions& options) {
  return command(options, "mark", api::Wire<api::Mark>::write({options.note}), "Marked.");
}

Result<> change_mode(const ProfileOptions& options) {
  const auto words = [](const api::ProfilerState& state) { return printable(state.mode) + "\n"; };
  if (options.mode.empty()) return print_answer(options, ask_once<api::ProfilerState>(options, "GET", "state"), words);
  if (const auto mode = api::parse_mode(options.mode); !mode) return fail(mode.error());
  const std::string change = api::Wire<api::ModeChange>::write({options.mode});
  return print_answer(options, ask_once<api::ProfilerState>(options, "PUT", "mode", change), words);
}

Result<> print_samples(const ProfileOptions& options) {
  return print_answer(options, all_samples(options), [&](const api::Samples& all) {
    std::string text;
    for (const api::Sample& sample : all.samples) {
      text += fmt::format("{}  {}\n", time_of_day(sample.t), api::describe(sample));
    }
    if (all.samples.empty() && options.cursor == 0) {
      explain_emptiness();
    } else {
      fmt::print(stderr, "{}, {} missed; go on with --cursor {}\n", counted(all.samples.size(), "sample"), all.missed,
                 all.cursor);
    }
    return text;
  });
}

Result<> print_hotspots(const ProfileOptions& options) {
  return print_answer(options, ask_once<api::Hotspots>(options, "GET", "hotspots"), [](const api::Hotspots& table) {
    if (table.hotspots.empty()) explain_emptiness();
    return table.hotspots.empty() ? "" : hotspot_table(table, terminal::Style(stdout));
  });
}

Result<> print_capabilities(const ProfileOptions& options) {
  const auto words = [](const api::Capabilities& capabilities) {
    terminal::Table table;
    for (const std::string& name : capabilities.available) table.add({printable(name), "yes"});
    for (const auto& [name, reason] : capabilities.unavailable)
      table.add({printable(name), "no: " + printable(reason)});
    return table.text();
  };
  return print_answer(options, ask_once<api::Capabilities>(options, "GET", "capabilities"), words);
}

}  // namespace pagewarm::cli::live
