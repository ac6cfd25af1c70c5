#pragma once

#include <fmt/core.h>
#include <gmock/gmock.h>

#include "daemon/servers/poller.h"
#include "tests/daemon/servers/fake/fake_server.h"

namespace pagewarm::servers {

using Lines = std::vector<std::string>;

/// "one: resume Film.mkv at 200, playing".
inline std::string describe(const Title& title, std::string_view path) {
  constexpr std::array reasons{"resume", "next", "added"};
  return fmt::format("{}{}{} {}{}{}{}{}", title.viewer, title.viewer.empty() ? "" : ": ",
                     reasons[static_cast<std::size_t>(title.reason)], path,
                     title.seconds ? fmt::format(" at {:.0f}", *title.seconds) : "",
                     title.page > 0 ? fmt::format(" page {}", title.page) : "", title.is_playing ? ", playing" : "",
                     title.has_just_stopped ? ", just stopped" : "");
}

/// A poller and its server, under a simulated clock.
class Polling : public testing::Test {
 protected:
  void start(const Kind& kind, std::vector<std::string> keys = {"secret"}) {
    start(Server{&kind, server_.url(), std::move(keys)});
  }
  void start(const Server& server) {
    poller_.emplace(server, [this] { return now_; });
    run_for(0s);
  }

  void run_for(Duration time) {
    const TimePoint end = now_ + time;
    for (; poller_->next_due() <= end; take_news()) {
      now_ = std::max(now_, poller_->next_due());
      poller_->step();
    }
    now_ = end;
  }

  /// The last list, with files by their names alone.
  [[nodiscard]] Lines titles() const { return lists_.empty() ? Lines() : lists_.back(); }
  [[nodiscard]] std::string problem() const { return poller_->problem().value_or(""); }

  FakeServer server_;
  std::optional<Poller> poller_;
  std::vector<Entry> entries_;
  std::vector<Lines> lists_;
  int wake_ups_ = 0;

 private:
  void take_news() {
    wake_ups_ += poller_->take_wake_up() ? 1 : 0;
    if (!poller_->has_news()) return;
    entries_ = poller_->take_entries();
    Lines& list = lists_.emplace_back();
    for (const Entry& entry : entries_)
      list.push_back(describe(entry.title, entry.path.substr(entry.path.rfind('/') + 1)));
  }

  TimePoint now_;
};

}  // namespace pagewarm::servers
