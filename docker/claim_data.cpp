// Gives /data to whoever runs this, if it is empty.
//
// A new folder belongs to root if Docker made it, or else to whoever did, and the container's user could not write
// there. This is the image's only set-uid program. It takes no input, and leaves any other folder alone.
#include <dirent.h>
#include <unistd.h>

#include <string_view>

namespace {

bool is_empty(DIR* folder) {
  while (const dirent* entry = readdir(folder)) {
    const std::string_view name = entry->d_name;
    if (name != "." && name != "..") return false;
  }
  return true;
}

}  // namespace

int main() {
  DIR* folder = opendir("/data");
  if (folder == nullptr || !is_empty(folder)) return 1;
  return fchown(dirfd(folder), getuid(), getgid()) == 0 ? 0 : 1;
}
