#pragma once

#include <map>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <utility>

#include "base/time.h"
#include "daemon/servers/source.h"

namespace pagewarm::servers {

/// Tells from a server's sessions who is using an app, and whether that is worth waking the disks. Does no I/O and
/// reads no clock.
///
/// A dashboard or a TV that is always connected looks just like someone who is browsing. So each app has a credit,
/// which wake-ups use up and only playing restores. It pays for three openings, or for four minutes of browsing.
class Apps {
 public:
  static constexpr Duration wake_interval = 30s;

  struct Use {
    std::set<std::string> user_ids;  ///< Of those who have done something other than playing.
    bool earns_a_wake_up = false;
  };

  /// What has happened since the last call. The first only learns what is connected.
  Use observe(std::span<const Session> sessions, TimePoint now);

 private:
  static constexpr int full_credit = 12, cost_of_waking = 4, cost_of_staying_awake = 1;

  struct App {
    std::string activity;
    bool is_playing = false;
    int credit = full_credit;
    std::optional<TimePoint> woke;

    bool pay_for_a_wake_up(TimePoint now);
  };

  std::map<std::pair<std::string, std::string>, App> apps_;  ///< By user and app.
  bool has_observed_ = false;
};

}  // namespace pagewarm::servers
