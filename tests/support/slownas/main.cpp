// A read-only FUSE view of a folder that answers as slowly as a NAS does, behind the kernel's page cache as NFS is.
//
//   slownas SOURCE MOUNTPOINT LOG [SEEK_MS]
//
// Standard input is a socket. Each `Knobs` sent there is answered with one byte once it holds, and the socket's end
// unmounts. LOG gets a record for each operation as it arrives: "NAME THREAD OFFSET BYTES PATH", ended by a zero byte.
// A script gives SEEK_MS in place of the socket, and unmounts it itself.
#define FUSE_USE_VERSION 312
#include <dirent.h>
#include <fcntl.h>
#include <fuse.h>
#include <sys/socket.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <mutex>
#include <string>
#include <thread>

#include "base/descriptor.h"
#include "tests/support/slownas/disks.h"

namespace pagewarm::support {
namespace {

struct Share {
  std::string source;
  Descriptor log;
  Disks disks;
};

struct OpenFile {
  Descriptor fd;
  unsigned generation;
  std::mutex seeking{};
  off_t next = -1;
};

Share& share() { return *static_cast<Share*>(fuse_get_context()->private_data); }

OpenFile* file_of(const fuse_file_info* info) {
  return reinterpret_cast<OpenFile*>(info->fh);  // NOLINT(performance-no-int-to-ptr): FUSE keeps it as an integer
}

void record(const char* name, const char* path, off_t offset = 0, ssize_t bytes = 0) {
  dprintf(share().log.get(), "%s %d %jd %zd %s%c", name, fuse_get_context()->pid, intmax_t{offset}, bytes,
          path != nullptr ? path + 1 : "", 0);
}

/// False if the share has gone stale.
bool round_trip(const char* name, const char* path) {
  record(name, path);
  share().disks.wait_out_hang(false);
  const Knobs knobs = share().disks.knobs();
  std::this_thread::sleep_for(knobs.round_trip);
  return !knobs.stale;
}

void* on_init(fuse_conn_info* connection, fuse_config* config) {
  connection->max_background = connection->congestion_threshold = 128;
  connection->want &= ~FUSE_CAP_READDIRPLUS;
  config->use_ino = 1;
  config->attr_timeout = config->entry_timeout = to_seconds(share().disks.knobs().attributes);
  return &share();
}

int on_getattr(const char* path, struct stat* status, fuse_file_info* /*info*/) {
  if (!round_trip("stat", path)) return -ESTALE;
  return lstat((share().source + path).c_str(), status) == 0 ? 0 : -errno;
}

int on_readlink(const char* path, char* target, size_t size) {
  if (!round_trip("readlink", path)) return -ESTALE;
  const ssize_t length = readlink((share().source + path).c_str(), target, size - 1);
  if (length < 0) return -errno;
  target[length] = 0;
  return 0;
}

int on_readdir(const char* path, void* out, fuse_fill_dir_t fill, off_t /*offset*/, fuse_file_info* /*info*/,
               fuse_readdir_flags /*flags*/) {
  if (!round_trip("list", path)) return -ESTALE;
  DIR* folder = opendir((share().source + path).c_str());
  if (folder == nullptr) return -errno;
  while (const dirent* entry = readdir(folder)) {
    struct stat status{};
    status.st_ino = entry->d_ino;
    status.st_mode = DTTOIF(entry->d_type);
    fill(out, entry->d_name, &status, 0, {});
  }
  closedir(folder);
  return 0;
}

int on_open(const char* path, fuse_file_info* info) {
  if (!round_trip("open", path)) return -ESTALE;
  Descriptor fd(open((share().source + path).c_str(), O_RDONLY | O_CLOEXEC));
  if (!fd) return -errno;
  info->fh = reinterpret_cast<uint64_t>(new OpenFile{std::move(fd), share().disks.generation()});
  info->keep_cache = share().disks.knobs().keep_cache;
  return 0;
}

int on_read(const char* path, char* out, size_t size, off_t offset, fuse_file_info* info) {
  OpenFile& file = *file_of(info);
  Disks& disks = share().disks;
  const ssize_t bytes = pread(file.fd.get(), out, size, offset);
  record("read", path, offset, std::max<ssize_t>(bytes, 0));
  disks.wait_out_hang(true);
  if (file.generation != disks.generation()) return -ESTALE;
  if (bytes < 0 || disks.knobs().read_errors) return -EIO;
  if (disks.wake()) record("wake", path);
  {
    const std::lock_guard lock(file.seeking);
    if (file.next < 0) disks.stall(path);
    if (file.next < 0 || std::abs(offset - file.next) > (2 << 20)) disks.seek();
    file.next = offset + bytes;
  }
  disks.transfer(bytes);
  return static_cast<int>(bytes);
}

int on_release(const char* path, fuse_file_info* info) {
  record("close", path);
  delete file_of(info);
  return 0;
}

fuse* create(Share& share) {
  fuse_operations operations{};
  operations.init = on_init;
  operations.getattr = on_getattr;
  operations.readlink = on_readlink;
  operations.readdir = on_readdir;
  operations.open = on_open;
  operations.read = on_read;
  operations.release = on_release;
  fuse_args arguments{};
  fuse_opt_add_arg(&arguments, "slownas");
  fuse_opt_add_arg(&arguments, geteuid() == 0 ? "-oro,allow_other,default_permissions" : "-oro");
  return fuse_new(&arguments, &operations, sizeof operations, &share);
}

bool receive_knobs(Disks& disks) {
  Knobs knobs;
  if (recv(STDIN_FILENO, &knobs, sizeof knobs, MSG_WAITALL) != sizeof knobs) return false;
  disks.set(knobs);
  return true;
}

int serve(const char* source, const char* mountpoint, const char* log, const char* seek_ms) {
  Share share{source, Descriptor(open(log, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0644)), {}};
  if (seek_ms != nullptr) {
    share.disks.set({.seek = std::chrono::milliseconds(std::strtol(seek_ms, nullptr, 10))});
  } else if (!receive_knobs(share.disks)) {
    return 1;
  }
  fuse* session = create(share);
  if (session == nullptr || fuse_mount(session, mountpoint) != 0) return 1;
  // Out of the test's process tree, so that whatever kills the test leaves this to unmount.
  if (daemon(0, 1) != 0) return 1;
  fuse_loop_config* threads = fuse_loop_cfg_create();
  fuse_loop_cfg_set_max_threads(threads, 500);
  if (seek_ms != nullptr) _exit(fuse_loop_mt(session, threads));

  std::thread(fuse_loop_mt, session, threads).detach();
  while (send(STDIN_FILENO, "+", 1, MSG_NOSIGNAL) == 1 && receive_knobs(share.disks)) {
  }
  // Leaving aborts every call still in flight, which frees whoever hangs in one.
  fuse_unmount(session);
  _exit(0);
}

}  // namespace
}  // namespace pagewarm::support

int main(int argc, char** argv) {
  if (argc == 4 || argc == 5) return pagewarm::support::serve(argv[1], argv[2], argv[3], argv[4]);
  std::fputs("usage: slownas SOURCE MOUNTPOINT LOG [SEEK_MS]\n", stderr);
  return 2;
}
