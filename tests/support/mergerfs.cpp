#include "tests/support/mergerfs.h"

#include <sys/mount.h>
#include <sys/xattr.h>

#include <stdexcept>

#include "tests/support/scratch.h"

namespace pagewarm::support {

Mounted::Mounted(Arguments command, std::filesystem::path point) : point_(std::move(point)) {
  create_directories(point_);
  command.push_back(point_);
  if (const Outcome outcome = run(command); outcome.status != 0)
    throw std::runtime_error("cannot mount: " + outcome.err);
}

Mounted Mounted::bind(const std::filesystem::path& source, const std::filesystem::path& point) {
  return {{"mount", "--bind", "--make-private", source}, point};
}

Mounted Mounted::bindfs(const std::filesystem::path& source, const std::filesystem::path& point) {
  return {{"bindfs", "-o", "kernel_cache", source}, point};
}

Mounted Mounted::mergerfs(const std::string& branches, const std::filesystem::path& point, const std::string& options) {
  const std::string always = "allow_other,cache.files=off,cache.attr=0,cache.entry=0,minfreespace=0";
  Mounted joined({"mergerfs", "-o", options.empty() ? always : always + "," + options, branches}, point);
  // `xattr=nosys` takes full effect once the kernel has been refused an ordinary attribute.
  getxattr(point.c_str(), "user.any", nullptr, 0);
  return joined;
}

Mounted::~Mounted() {
  if (!point_.empty()) umount2(point_.c_str(), MNT_DETACH);
}

void carry(const std::filesystem::path& from, const std::filesystem::path& to) {
  const std::filesystem::path draft = to.parent_path() / ".draft";
  write_file(draft, read_file(from));
  last_write_time(draft, last_write_time(from));
  rename(draft, to);
  remove(from);
}

}  // namespace pagewarm::support
