#include "daemon/data_lock.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/file.h>

#include <cerrno>
#include <filesystem>

#include "base/escape.h"
#include "readahead/storage/denial.h"
#include "readahead/storage/roots.h"

namespace pagewarm::daemon {
namespace {

tl::unexpected<Error> cannot_write(int code, const std::string& folder) {
  std::string message = fail_errno(code, "write " + printable(folder)).value().message;
  if (code == EACCES || code == EPERM) {
    message += fmt::format(" ({}).\nRun as its owner, chown the folder, or choose another with --data.",
                           storage::explain_denial(folder));
  } else {
    message += ".\nChoose another folder with --data.";
  }
  return fail(Fault::system, std::move(message));
}

}  // namespace

Result<Descriptor> lock_data(const std::string& data, const std::vector<std::string>& library) {
  std::error_code error;
  if (storage::Roots(library).path_at(std::filesystem::absolute(data, error).lexically_normal().native())) {
    return fail(Fault::invalid, fmt::format("--data (DATA) is {}, inside the library, which is never written to.\n"
                                            "Choose a folder elsewhere.",
                                            printable(data)));
  }
  std::filesystem::create_directories(data, error);
  if (error) return cannot_write(error.value(), data);

  // NFS locks only a file that is open for writing.
  Descriptor lock(open((data + "/pagewarmd.lock").c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0600));
  if (const int code = errno; !lock)
    return cannot_write(code, access(data.c_str(), W_OK) == 0 ? data + "/pagewarmd.lock" : data);
  if (flock(lock.get(), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
    return fail(Fault::system, fmt::format("another pagewarmd is using {}.\nStop it, or give this one its own --data.",
                                           printable(data)));
  }
  if (const std::string perf = data + "/perf"; access(perf.c_str(), W_OK) != 0 && errno != ENOENT) {
    return cannot_write(errno, perf);
  }
  return lock;
}

}  // namespace pagewarm::daemon
