#include "tests/support/faults/data_disk.h"

#include <fcntl.h>
#include <sched.h>
#include <sys/mount.h>

#include <cerrno>
#include <string>
#include <system_error>
#include <utility>

namespace pagewarm::support {
namespace {

void mount_at(const std::filesystem::path& point, const char* source, unsigned long flags, const char* options = "") {
  if (mount(source, point.c_str(), "tmpfs", flags, options) == 0) return;
  throw std::system_error(errno, std::generic_category(), "cannot mount at " + point.string());
}

Descriptor create_file(const std::filesystem::path& file) {
  return Descriptor(open(file.c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, 0600));
}

}  // namespace

DataDisk::DataDisk() {
  if (unshare(CLONE_NEWNS) != 0) throw std::system_error(errno, std::generic_category(), "cannot unshare the mounts");
  mount_at("/", "none", MS_REC | MS_SLAVE);
  std::filesystem::create_directory(top_);
  mount_at(top_, "data", 0, "size=16m,nr_inodes=128");
}

DataDisk::~DataDisk() {
  mend();
  umount2(top_.c_str(), MNT_DETACH);
}

void DataDisk::fill() {
  std::filesystem::create_directory(top_ / "ballast");
  const Descriptor blocks = create_file(top_ / "ballast/blocks");
  const std::string zeros(1 << 20, '\0');
  while (write(blocks.get(), zeros.data(), zeros.size()) > 0) {
  }
  for (int inode = 0; create_file(top_ / "ballast" / std::to_string(inode));) ++inode;
}

// A file system that has files open for writing cannot be made read-only itself, but a second view of it can.
void DataDisk::make_read_only() {
  mount_at(top_, top_.c_str(), MS_BIND);
  is_read_only_ = true;
  mount_at(top_, "none", MS_REMOUNT | MS_BIND | MS_RDONLY);
}

void DataDisk::hang() { hung_.emplace(Knobs{.hang = true}, top_); }

void DataDisk::mend() {
  hung_.reset();
  if (std::exchange(is_read_only_, false)) umount2(top_.c_str(), MNT_DETACH);
  std::error_code was_not_full;
  std::filesystem::remove_all(top_ / "ballast", was_not_full);
}

void DataDisk::delete_data() {
  std::filesystem::rename(data(), top_ / "deleted");
  std::filesystem::remove_all(top_ / "deleted");
}

}  // namespace pagewarm::support
