#include "daemon/data/lock.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/file.h>
#include <sys/stat.h>

#include <cerrno>
#include <filesystem>

#include "base/escape.h"
#include "readahead/storage/denial.h"

namespace pagewarm::data {
namespace {

tl::unexpected<Error> cannot_write(int code, const std::string& place) {
  Error error = fail_errno(code, "write " + printable(place)).value();
  error.fault = Fault::system;
  if (code == EACCES || code == EPERM) error.message += fmt::format(" ({})", storage::explain_denial(place));
  return fail(std::move(error));
}

/// Unlike a wrong setting, this can befall a daemon that has run well for years.
bool is_trouble_with_the_disk(int code, const std::string& folder) {
  return code == ENOSPC || code == EDQUOT || (code == EROFS && access(folder.c_str(), F_OK) == 0);
}

std::string_view way_out_at_the_start(int code) {
  if (code == EWOULDBLOCK) return "Stop it, or give this one its own --data.";
  if (code == EACCES || code == EPERM) return "Run as its owner, chown the folder, or choose another with --data.";
  return "Choose another folder with --data.";
}

}  // namespace

Result<Lock> Lock::take(const std::string& data) {
  Lock lock(data);
  Result<> usable = lock.lock();
  if (const std::string perf = data + "/perf"; usable && access(perf.c_str(), W_OK) != 0 && errno != ENOENT) {
    usable = cannot_write(errno, perf);
  }
  if (usable || is_trouble_with_the_disk(usable.error().code, data)) return lock;
  return fail(Fault::system, fmt::format("{}.\n{}", usable.error().message, way_out_at_the_start(usable.error().code)));
}

Result<bool> Lock::renew() {
  const bool was_held = static_cast<bool>(file_);
  if (was_held) {
    struct stat named{}, held{};
    const bool are_there = stat(path().c_str(), &named) == 0 && fstat(file_.get(), &held) == 0;
    if (are_there && named.st_dev == held.st_dev && named.st_ino == held.st_ino) return false;
    // A disk that fails to answer has not lost the lock.
    if (!are_there && errno != ENOENT && errno != ENOTDIR && errno != ESTALE) return cannot_write(errno, folder_);
    file_.reset();
  }
  if (const Result<> locked = lock(); !locked) return fail(locked.error());
  return was_held;
}

Result<> Lock::lock() {
  std::error_code error;
  std::filesystem::create_directories(folder_, error);
  if (error) return cannot_write(error.value(), folder_);

  // NFS locks only a file that is open for writing. Other file systems lock one on a read-only disk too.
  Descriptor file(open(path().c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0600));
  const int code = errno;
  if (!file && code == EROFS) file.reset(open(path().c_str(), O_RDONLY | O_CLOEXEC));
  if (!file) return cannot_write(code, access(folder_.c_str(), W_OK) == 0 ? path() : folder_);
  if (flock(file.get(), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
    return fail(Error{Fault::system, fmt::format("another pagewarmd is using {}", printable(folder_)), EWOULDBLOCK});
  }
  file_ = std::move(file);
  return {};
}

}  // namespace pagewarm::data
