#include "readahead/storage/denial.h"

#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include <filesystem>

namespace pagewarm::storage {

std::string explain_denial(const std::string& location) {
  std::string running = fmt::format("running as uid {}, gid {}", geteuid(), getegid());
  std::filesystem::path nearest = location;
  struct stat status{};
  while (::stat(nearest.c_str(), &status) != 0) {
    if (!nearest.has_relative_path()) return running;
    nearest = nearest.parent_path();
  }
  const char* itself = S_ISDIR(status.st_mode) ? "the folder" : "the file";
  return fmt::format("{}; {} belongs to uid {}, gid {}, with mode {:o}", running,
                     nearest == location ? itself : "a folder above it", status.st_uid, status.st_gid,
                     status.st_mode & 0777);
}

}  // namespace pagewarm::storage
