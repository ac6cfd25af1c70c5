#include "daemon/servers/apps.h"

namespace pagewarm::servers {

Apps::Use Apps::observe(std::span<const Session> sessions, TimePoint now) {
  constexpr std::size_t max_apps = 2000;
  struct Seen {
    std::string activity;
    bool is_playing = false;
  };
  std::map<std::pair<std::string, std::string>, Seen> seen;
  for (const Session& session : sessions) {
    if (session.user_id.empty()) continue;  // A program with an API key.
    Seen& app = seen[{session.user_id, session.app}];
    app.activity += session.activity + '\n';
    app.is_playing |= session.playing.has_value();
  }
  if (apps_.size() > max_apps) std::erase_if(apps_, [&](const auto& app) { return !seen.contains(app.first); });

  Use use;
  for (const auto& [name, current] : seen) {
    App& app = apps_[name];
    const bool was_used = std::exchange(app.activity, current.activity) != current.activity;
    // The end of a playback counts as activity, and is as likely to be bedtime.
    if (std::exchange(app.is_playing, current.is_playing) || current.is_playing) {
      app.credit = full_credit;
    } else if (was_used && has_observed_) {
      use.user_ids.insert(name.first);
      use.earns_a_wake_up |= app.pay_for_a_wake_up(now);
    }
  }
  has_observed_ = true;
  return use;
}

bool Apps::App::pay_for_a_wake_up(TimePoint now) {
  constexpr Duration disks_stay_awake = 2min;
  if (credit <= 0 || (woke && now - *woke < wake_interval)) return false;
  credit -= woke && now - *woke < disks_stay_awake ? cost_of_staying_awake : cost_of_waking;
  woke = now;
  return true;
}

}  // namespace pagewarm::servers
