#pragma once

#include <filesystem>
#include <optional>

#include "tests/support/scratch.h"
#include "tests/support/slow_nas.h"

namespace pagewarm::support {

/// A small file system for DATA, on which the kernel itself does the failing. Needs root, and FUSE to hang.
///
/// It gives the calling thread mounts of its own, so that none outlives a test that is killed. Make it before any
/// SlowNas, thread or program that is to see it.
class DataDisk {
 public:
  DataDisk();
  ~DataDisk();

  /// Not made yet.
  [[nodiscard]] std::filesystem::path data() const { return top_ / "data"; }

  /// Leaves neither a block nor an inode.
  void fill();
  void make_read_only();
  /// Every call that names a path waits.
  void hang();
  /// Undoes any of the three. Calls that hang fail, as on a share that is unmounted by force.
  void mend();

  /// Deletes DATA in one step, though the daemon may be making files in it.
  void delete_data();

 private:
  Scratch scratch_;
  const std::filesystem::path top_ = scratch_ / "disk";
  bool is_read_only_ = false;
  std::optional<SlowNas> hung_;
};

}  // namespace pagewarm::support
