#pragma once

#include <optional>
#include <string>

namespace pagewarm::race {

/// While it lives, scratch folders are made in /dev/shm if that has room for a million names. A real disk would add its
/// own delays to the simulated ones, and can take many minutes to remove a large library.
/// It sets TMPDIR, so no other thread may run when it is made or destroyed.
class ScratchInMemory {
 public:
  ScratchInMemory();
  ScratchInMemory(const ScratchInMemory&) = delete;
  ScratchInMemory& operator=(const ScratchInMemory&) = delete;
  ~ScratchInMemory();

 private:
  std::optional<std::string> usual_;
};

}  // namespace pagewarm::race
