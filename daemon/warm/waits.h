#pragma once

#include <list>
#include <memory>

#include "daemon/warm/chapters.h"

namespace pagewarm::warm {

/// The reads that somebody is waiting for right now, be they this daemon's or a neighbour's. Loop thread only.
class Waits {
 public:
  struct Wait {
    storage::Path path;
    plan::Scheduler::Wait ticket;
    /// The file that warmed the page stays open until the page has been read from it.
    std::shared_ptr<storage::File> file;
  };
  using Handle = std::list<Wait>::iterator;

  Waits(loop::StoragePools& pools, storage::Storage& storage, plan::Scheduler& scheduler, Chapters& chapters,
        Mounts& mounts)
      : pools_(pools), storage_(storage), scheduler_(scheduler), chapters_(chapters), mounts_(mounts) {}

  [[nodiscard]] Handle begin(const storage::Path& path, TimePoint now);
  void end(Handle wait);

  /// A reader's first pages are asked for before their chapter is known. This finds them once it is.
  void catch_up();

 private:
  void hurry(plan::PageId page, const storage::Path& path);

  loop::StoragePools& pools_;
  storage::Storage& storage_;
  plan::Scheduler& scheduler_;
  Chapters& chapters_;
  Mounts& mounts_;
  std::list<Wait> waits_;
};

}  // namespace pagewarm::warm
