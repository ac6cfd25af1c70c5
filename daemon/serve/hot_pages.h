#pragma once

#include <cstdint>
#include <memory>
#include <unordered_map>
#include <vector>

#include "daemon/loop/handles.h"
#include "daemon/loop/storage_pools.h"
#include "daemon/serve/page_copy.h"
#include "readahead/library/library.h"

namespace pagewarm::serve {

/// Copies of the pages that are being asked for many times a second, which the loop can send without a worker.
/// Ordinary reading never puts a page here. Loop thread only.
class HotPages {
 public:
  /// A copy is sent only if the file was seen unchanged this recently.
  static constexpr Duration trusted_for = 100ms;
  static constexpr std::uint64_t most_bytes = 48 << 20, most_bytes_each = 1 << 20;

  HotPages(loop::Loop& loop, loop::StoragePools& pools, library::Library& library)
      : pools_(pools), library_(library), timer_(loop, [this] { tend(); }) {}

  /// Counts a request, and gives the page if it is hot.
  [[nodiscard]] std::shared_ptr<const PageCopy> ask(const storage::Path& path, TimePoint now);

 private:
  struct Entry {
    int streak = 0;  ///< Requests in quick succession.
    TimePoint asked, checked;
    bool is_being_checked = false;
    std::shared_ptr<const PageCopy> copy;
  };
  struct Check {
    storage::Path path;
    std::shared_ptr<const PageCopy> copy;
  };

  /// Forgets the pages that have cooled, and has the hot ones checked: one job for each mount.
  void tend();
  void check(loop::WorkerPool& pool, const std::vector<Check>& pages, TimePoint now);
  void keep(Entry& entry, std::shared_ptr<const PageCopy> copy);

  loop::StoragePools& pools_;
  library::Library& library_;
  std::unordered_map<storage::Path, Entry> entries_;
  std::uint64_t bytes_ = 0;
  loop::Timer timer_;
};

}  // namespace pagewarm::serve
