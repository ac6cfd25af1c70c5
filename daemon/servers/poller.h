#pragma once

#include <deque>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "base/time.h"
#include "daemon/servers/apps.h"
#include "daemon/servers/home_screen.h"
#include "daemon/servers/source.h"

namespace pagewarm::servers {

/// Decides what to ask one server and when, and keeps its last answers. `step` blocks; one thread at a time.
///
/// Sessions are cheap, and are asked for every few seconds; the users and what was added, every 45. Someone's lists are
/// dear, so they are asked for when those show a reason: a playback has ended, an app was used, or something new came.
/// A slow sweep catches what shows no sign. A question that fails keeps its last answer and is put off for longer each
/// time, and while a key's users cannot be had, nothing else is asked with it.
class Poller {
 public:
  static constexpr Duration sessions_interval = 4s, lists_interval = 45s;
  /// The sweep comes round to everybody within a minute in a household, and costs a larger server no more.
  static constexpr Duration sweep_for_each_user = 10s;
  static constexpr std::size_t max_users = 200, max_sessions = 2000;

  explicit Poller(Server server, std::function<TimePoint()> now = Clock::now);

  /// Asks the most urgent question, if one is due. One at a time, so that a round of lists never delays the sessions.
  void step();
  [[nodiscard]] TimePoint next_due();

  /// Whether `take_entries` would give anything new. Not until everything has been answered once, so that a restart
  /// loses no place. A question that keeps failing while other users' are answered is not waited for.
  [[nodiscard]] bool has_news() const;
  /// Each viewer's, and then what was added and is on nobody's list.
  [[nodiscard]] std::vector<Entry> take_entries();
  [[nodiscard]] bool take_wake_up() { return std::exchange(wants_disks_awake_, false); }

  [[nodiscard]] std::size_t users() const { return viewers_.size(); }
  [[nodiscard]] std::optional<TimePoint> last_answer() const;
  [[nodiscard]] std::optional<std::string> problem() const;

 private:
  struct Question {
    TimePoint due = TimePoint::min();
    std::optional<TimePoint> answered;
    int failures = 0;  ///< In a row.
    std::optional<std::string> problem;

    /// Brings it forward, but to no sooner than `gap` after its last answer. A failing one keeps its back-off.
    void hurry(TimePoint to, Duration gap = {});
    [[nodiscard]] bool keeps_failing() const { return failures >= 4; }
    [[nodiscard]] bool is_settled() const { return answered || keeps_failing(); }
  };
  struct Key {
    Key(const Server& server, std::size_t index) : client(server, index), source(server.kind->open(client)) {}

    Client client;
    std::unique_ptr<Source> source;
    Question users, sessions, added;
    std::vector<Entry> arrivals;
    Apps apps;
    std::set<std::string> strangers;  ///< Users who have a session, and whose lists no key shows.

    [[nodiscard]] bool works() const { return users.answered && !users.problem; }
  };
  struct Viewer {
    User user;
    Key* key = nullptr;
    Question lists;
    HomeScreen screen;
  };

  /// Calls `visit` with each question that may be asked and a function that asks it, the most urgent first.
  template <class Visit>
  void for_each_question(Visit visit);
  void ask_users(Key& key);
  void ask_sessions(Key& key);
  void ask_added(Key& key);
  void ask_lists(Viewer& viewer);
  /// Sets when `question` is next due. False if it has just failed.
  bool conclude(Question& question, Key& key, Duration interval);
  void expire_playbacks(const Key& key);

  const Server server_;
  const std::function<TimePoint()> now_;
  std::deque<Key> keys_;
  std::map<std::string, Viewer> viewers_;  ///< By id.
  TimePoint positions_due_ = TimePoint::min();
  bool has_changed_ = true, has_reported_ = false, wants_disks_awake_ = false;
};

}  // namespace pagewarm::servers
