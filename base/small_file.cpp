#include "base/small_file.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>

#include <array>
#include <cerrno>
#include <cstdio>

#include "base/descriptor.h"
#include "base/escape.h"

namespace pagewarm {

Result<std::string> read_small_file(const std::string& path) {
  constexpr off_t max_bytes = 4 << 20;
  const std::string doing = "read " + printable(path);
  const Descriptor file{::open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK)};
  struct stat info{};
  if (!file || ::fstat(file.get(), &info) != 0) return fail_errno(errno, doing);
  if (S_ISDIR(info.st_mode)) return fail(Fault::invalid, fmt::format("cannot {}: it is a folder, not a file", doing));
  if (!S_ISREG(info.st_mode)) return fail(Fault::invalid, fmt::format("cannot {}: it is not a regular file", doing));
  if (info.st_size > max_bytes)
    return fail(Fault::broken, fmt::format("cannot {}: it is over the limit of 4 MiB", doing));
  std::string text;
  std::array<char, 16 << 10> block;
  while (std::ssize(text) <= max_bytes) {
    const ssize_t count = ::read(file.get(), block.data(), block.size());
    if (count < 0) return fail_errno(errno, doing);
    if (count == 0) break;
    text.append(block.data(), count);
  }
  return text;
}

Result<> replace_file(const std::string& path, std::string_view text) {
  const std::string draft = path + ".new";
  const Descriptor file{::open(draft.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC | O_NOFOLLOW, 0600)};
  if (file) errno = ENOSPC;  // A short write sets none.
  if (!file || ::write(file.get(), text.data(), text.size()) != std::ssize(text) || ::fsync(file.get()) != 0 ||
      std::rename(draft.c_str(), path.c_str()) != 0) {
    const int code = errno;
    return fail_errno(code, "write " + printable(path));
  }
  return {};
}

}  // namespace pagewarm
