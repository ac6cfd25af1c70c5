// Gives /data to whoever runs this, if it is empty and belongs to root.
//
// Docker makes a missing bind mount's folder in that state, and the container, which never runs as root, could not
// write there. This is the image's only set-uid program. It takes no input, and leaves any other folder alone:
// one that a person owns is theirs even when it is empty.
#include <dirent.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <string_view>

namespace {

bool is_empty(DIR* folder) {
  errno = 0;
  while (const dirent* entry = readdir(folder)) {
    const std::string_view name = entry->d_name;
    if (name != "." && name != "..") return false;
  }
  return errno == 0;
}

}  // namespace

int main() {
  DIR* folder = opendir("/data");
  struct stat status{};
  if (folder == nullptr || fstat(dirfd(folder), &status) != 0 || status.st_uid != 0 || !is_empty(folder)) return 1;
  return fchown(dirfd(folder), getuid(), getgid()) == 0 ? 0 : 1;
}
