#include "tests/race/in_memory.h"

#include <sys/statvfs.h>
#include <unistd.h>

#include <cstdint>
#include <cstdlib>
#include <filesystem>

namespace pagewarm::race {
namespace {

constexpr const char* memory_folder = "/dev/shm";

// tmpfs counts each hard link as a file.
bool memory_has_room() {
  struct statvfs room{};
  return access(memory_folder, W_OK) == 0 && statvfs(memory_folder, &room) == 0 && room.f_favail >= 1'250'000 &&
         std::uint64_t{room.f_bavail} * room.f_frsize >= 300 << 20;
}

}  // namespace

ScratchInMemory::ScratchInMemory() {
  if (!memory_has_room()) return;
  usual_ = std::filesystem::temp_directory_path();
  setenv("TMPDIR", memory_folder, 1);
}

ScratchInMemory::~ScratchInMemory() {
  if (usual_) setenv("TMPDIR", usual_->c_str(), 1);
}

}  // namespace pagewarm::race
