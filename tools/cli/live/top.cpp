#include "tools/cli/live/top.h"

#include <fmt/core.h>

#include <condition_variable>
#include <cstdio>
#include <mutex>
#include <optional>
#include <thread>
#include <utility>

#include "tools/cli/live/ask.h"
#include "tools/cli/live/dashboard.h"
#include "tools/cli/live/screen.h"

namespace pagewarm::cli::live {
namespace {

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
