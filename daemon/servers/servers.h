#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/time.h"
#include "daemon/api/status.h"
#include "daemon/loop/loop.h"
#include "daemon/servers/kind.h"
#include "daemon/servers/path_map.h"
#include "daemon/servers/title.h"

namespace pagewarm::servers {

/// Called on the loop.
struct Listeners {
  /// One server's whole list, whenever it changes, with each viewer's most likely title first. What fails to answer
  /// keeps its titles, and the first list waits for the server's first full answer and for the index.
  std::function<void(std::string_view kind, std::vector<Title>)> titles;
  /// Someone has opened an app or is browsing in it. Only with `Options::wake_disks`, and about every 30 s at most.
  std::function<void()> wake_disks;
};

/// Asks media servers what their users will start next, each on a worker of its own. Loop thread only; no call blocks.
class Servers {
 public:
  struct Options {
    std::vector<Server> servers;
    std::vector<std::string> library;  ///< Its folders on this machine.
    std::vector<PathRule> path_rules;
    bool wake_disks = false;
    /// While it is false, paths that are not found may only be waiting for a scan or a mount, so no list is reported.
    std::function<bool()> is_index_ready;
  };

  /// `index` must outlive the workers, which are never joined.
  Servers(loop::Loop& loop, const library::Index& index, Options options, Listeners listeners);
  ~Servers();

  [[nodiscard]] std::vector<api::ServerStatus> status() const;
  /// Has every path looked for again.
  void index_changed();

 private:
  class Feed;

  void wake_disks();

  const Options options_;
  const Listeners listeners_;
  std::optional<TimePoint> disks_woken_;
  std::vector<std::unique_ptr<Feed>> feeds_;
};

}  // namespace pagewarm::servers
