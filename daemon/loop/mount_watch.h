#pragma once

#include <functional>
#include <optional>

#include "base/descriptor.h"
#include "daemon/loop/handles.h"
#include "daemon/loop/worker_pool.h"
#include "readahead/storage/system_storage.h"

namespace pagewarm::loop {

/// Keeps a storage's mount table current, and calls `changed` when a mount of the library comes or goes. The kernel
/// announces that, so nothing is polled. Make it before the loop runs.
class MountWatch {
 public:
  MountWatch(Loop& loop, storage::SystemStorage& storage, std::function<void()> changed);

 private:
  void refresh();

  storage::SystemStorage& storage_;
  std::function<void()> changed_;
  WorkerPool worker_;
  Descriptor table_;
  std::optional<Poll> poll_;
};

}  // namespace pagewarm::loop
