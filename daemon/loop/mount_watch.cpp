#include "daemon/loop/mount_watch.h"

#include <fcntl.h>

namespace pagewarm::loop {

MountWatch::MountWatch(Loop& loop, storage::SystemStorage& storage, std::function<void()> changed)
    : storage_(storage),
      changed_(std::move(changed)),
      worker_(loop, "mounts", {.threads = 1, .queue = 1}),
      table_(open("/proc/self/mountinfo", O_RDONLY | O_CLOEXEC)) {
  if (!table_) return;
  poll_.emplace(loop, table_.get(), [this](int /*events*/) { refresh(); });
  refresh();
}

void MountWatch::refresh() {
  poll_->wait_for(UV_PRIORITIZED);
  // If one is queued already, it will see this change too.
  std::ignore = worker_.run([&storage = storage_] { return storage.refresh_mounts(); },
                            [this](bool differs) {
                              if (differs) changed_();
                            });
}

}  // namespace pagewarm::loop
