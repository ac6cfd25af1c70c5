#pragma once

#include <functional>
#include <memory>
#include <string>

#include "base/descriptor.h"
#include "daemon/data_lock.h"
#include "daemon/loop/handles.h"
#include "daemon/loop/worker_pool.h"

namespace pagewarm::daemon {

/// Looks at DATA once a second, on a worker. It puts back the lock and the commands' socket when they have been deleted
/// or could not be made, and logs each trouble once, a disk that hangs included. Loop thread only.
class DataKeeper {
 public:
  struct Options {
    Duration patience = 60s;                 ///< For the disk to answer.
    std::function<void(Descriptor)> listen;  ///< Is given each new socket, which takes the place of the one before.
  };

  /// Takes its first look before it returns, so make it before the loop runs.
  DataKeeper(loop::Loop& loop, DataLock lock, Options options);

  /// Looks no more. The lock is held until this is destroyed.
  void stop() { timer_.cancel(); }

 private:
  class Claim;
  struct Findings;

  void tick();
  void act_on(Findings findings);
  void complain(std::string trouble);

  const std::string folder_;  ///< Printable.
  const Options options_;
  std::shared_ptr<Claim> claim_;  ///< Used by one look at a time.
  bool is_looking_ = false;
  Duration waited_{};
  std::string trouble_;  ///< As last logged; empty while all is well.
  loop::WorkerPool worker_;
  loop::Timer timer_;
};

}  // namespace pagewarm::daemon
