#pragma once

#include <functional>
#include <string>

#include "daemon/api/status.h"
#include "daemon/loop/handles.h"
#include "daemon/loop/loop.h"

namespace pagewarm::daemon {

/// Tells systemd how the daemon is doing, and does nothing when something else started it. Loop thread only.
/// The watchdog is fed from the loop and asks nothing of the storage: a restart would not cure a hung NAS.
class Systemd {
 public:
  Systemd(loop::Loop& loop, std::function<api::Status()> status);

  /// Once the listeners are open. Waiting for the library would fail the unit whenever the NAS is late.
  void ready();
  void stopping();

 private:
  void report();

  std::function<api::Status()> status_;
  std::string line_;
  loop::Timer timer_;
};

/// What `systemctl status` shows: "1204 chapters; 2 reading; 98% of pages warm in time; tracing".
[[nodiscard]] std::string status_line(const api::Status& status);

}  // namespace pagewarm::daemon
