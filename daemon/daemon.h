#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "daemon/data/folder.h"
#include "daemon/http/server.h"
#include "daemon/monitor/monitor.h"
#include "daemon/proxy/proxy.h"
#include "daemon/scan/mount_watch.h"
#include "daemon/serve/services.h"
#include "daemon/servers/servers.h"
#include "daemon/settings.h"
#include "daemon/signin/authenticator.h"
#include "daemon/systemd.h"
#include "daemon/watch/watcher.h"
#include "readahead/storage/system_storage.h"

namespace pagewarm::daemon {

/// All the parts, wired together. Never destroy one that has run: a worker stuck in the storage may still be using any
/// of them. Leave with `_exit`.
class Daemon {
 public:
  explicit Daemon(const Settings& settings);

  /// Opens the listeners. Blocks.
  Result<> listen(data::Lock data_lock);
  /// Returns after SIGTERM or SIGINT, with the sockets closed, the trace on disk and DATA unlocked.
  void run();

 private:
  Result<> listen_for_readers();
  Result<> listen_for_the_service();
  void listen_for_commands(Descriptor socket);
  void close_elsewhere(const storage::Mount& mount, Descriptor file);
  void mounts_changed(const std::vector<storage::MountChange>& changes);
  void branch_missing(const storage::Path& folder);
  void begin_stopping();
  [[nodiscard]] api::Status status();

  const Settings settings_;
  const TimePoint started_ = Clock::now();
  loop::Loop loop_;
  trace::Tracer tracer_;
  data::Folder data_;
  storage::SystemStorage storage_;
  loop::StoragePools pools_;
  library::Library library_;
  http::Router router_;
  std::optional<http::Server> server_;
  monitor::Monitor monitor_;
  warm::Warmer warmer_;
  scan::Scanner scanner_;
  watch::Watcher watcher_;
  servers::Servers servers_;
  progress::Progress progress_;
  serve::Services services_;
  scan::MountWatch mount_watch_;
  std::unique_ptr<signin::Authenticator> authenticator_;
  std::optional<proxy::Proxy> proxy_;
  std::optional<data::Keeper> data_keeper_;
  Systemd systemd_;
  loop::Signal terminate_, interrupt_;
  std::optional<loop::Timer> draining_;
};

}  // namespace pagewarm::daemon
