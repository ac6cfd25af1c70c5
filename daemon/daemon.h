#pragma once

#include <functional>
#include <memory>
#include <optional>

#include "daemon/data/folder.h"
#include "daemon/http/server.h"
#include "daemon/monitor/monitor.h"
#include "daemon/proxy/proxy.h"
#include "daemon/serve/services.h"
#include "daemon/servers/servers.h"
#include "daemon/settings.h"
#include "daemon/signin/authenticator.h"
#include "daemon/systemd.h"
#include "daemon/watch/watcher.h"
#include "readahead/storage/system_storage.h"

namespace pagewarm::daemon {

/// Keeps a storage's mount table current, and calls `changed` when a mount of the library comes or goes. The kernel
/// announces that, so nothing is polled. Make it before the loop runs.
class MountWatch {
 public:
  MountWatch(loop::Loop& loop, storage::SystemStorage& storage, std::function<void()> changed);

 private:
  void refresh();

  storage::SystemStorage& storage_;
  std::function<void()> changed_;
  loop::WorkerPool worker_;
  Descriptor table_;
  std::optional<loop::Poll> poll_;
};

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
  void close_elsewhere(const storage::Path& path, Descriptor file);
  void mounts_changed();
  void root_moved();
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
  MountWatch mount_watch_;
  std::unique_ptr<signin::Authenticator> authenticator_;
  std::optional<proxy::Proxy> proxy_;
  std::optional<data::Keeper> data_keeper_;
  Systemd systemd_;
  loop::Signal terminate_, interrupt_;
  std::optional<loop::Timer> draining_;
};

}  // namespace pagewarm::daemon
