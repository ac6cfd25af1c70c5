#pragma once

#include <functional>
#include <memory>
#include <string>

#include "base/descriptor.h"
#include "daemon/data/lock.h"
#include "daemon/loop/handles.h"
#include "daemon/loop/worker_pool.h"

namespace pagewarm::data {

/// DATA, and the one thread that reads and writes its files, in order. It may be on the NAS, and hang. The trace has a
/// thread of its own. Those who give the worker jobs must last as long as the loop runs.
struct Folder {
  Folder(loop::Loop& loop, std::string folder)
      : path(std::move(folder)),
        worker(loop, "data", {.threads = 1, .queue = 256},
               {"the disk that holds DATA", "check that disk. A change is still made once it answers"}) {}

  /// A small change that a request waits for. Calls `made`, or `failed` if it fails or takes too long, or both.
  void change(std::function<Result<>()> work, std::function<void()> made, std::function<void(const Error&)> failed);

  const std::string path;
  loop::WorkerPool worker;
};

/// Checks DATA once a second. It puts back the lock and the commands' socket when they have been deleted or could not
/// be made, and logs each trouble once, a disk that hangs included. Loop thread only.
class Keeper {
 public:
  struct Options {
    Duration timeout = 60s;                  ///< For the disk to answer.
    std::function<void(Descriptor)> listen;  ///< Is given each new socket, which takes the place of the one before.
  };

  /// Makes its first check before it returns, so make it before the loop runs.
  Keeper(loop::Loop& loop, Folder& folder, Lock lock, Options options);

  /// Checks no more. The lock is held until this is destroyed.
  void stop() { timer_.cancel(); }

 private:
  class Claim;
  struct Findings;

  void check();
  void act_on(Findings findings);
  void complain(std::string trouble);

  Folder& folder_;
  const Options options_;
  std::shared_ptr<Claim> claim_;  ///< Used on the worker.
  bool is_checking_ = false;
  std::string trouble_;  ///< As last logged; empty while all is well.
  loop::Timer timer_;
};

}  // namespace pagewarm::data
