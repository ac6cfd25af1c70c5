#pragma once

#include <filesystem>
#include <string>
#include <utility>

#include "tests/support/process.h"
#include "tests/support/skip.h"

#define NEEDS_MERGERFS() \
  NEEDS_ROOT();          \
  NEEDS_FUSE();          \
  NEEDS_PROGRAM("mergerfs")

namespace pagewarm::support {

/// A mount that goes, lazily, with this object. Needs root.
class Mounted {
 public:
  /// `source` bound at `point`, which is made if need be.
  static Mounted bind(const std::filesystem::path& source, const std::filesystem::path& point);
  /// The same through FUSE, which can be written to and keeps its cache. Needs bindfs.
  static Mounted bindfs(const std::filesystem::path& source, const std::filesystem::path& point);
  /// Real mergerfs, with no page cache and no memory of names. Start the test with NEEDS_MERGERFS().
  static Mounted mergerfs(const std::string& branches, const std::filesystem::path& point,
                          const std::string& options = "");

  Mounted(Mounted&& other) noexcept : point_(std::exchange(other.point_, {})) {}
  ~Mounted();

 private:
  Mounted(Arguments command, std::filesystem::path point);

  std::filesystem::path point_;
};

/// Copies a file with its modification time, under a hidden name first, and removes the original: as rsync moves it.
void carry(const std::filesystem::path& from, const std::filesystem::path& to);

}  // namespace pagewarm::support
