#include "tools/terminal/exit_status.h"

#include <fmt/core.h>

#include <cerrno>
#include <cstdio>

namespace pagewarm::terminal {

int exit_status(std::string_view program, const Result<>& result) {
  errno = EIO;
  const bool written = std::fflush(stdout) == 0 && std::ferror(stdout) == 0;
  if (result && written) return exit_done;
  const Error error = result ? fail_errno(errno, "write the results").value() : result.error();
  if (!error.message.empty()) std::fputs(fmt::format("{}: {}\n", program, error.message).c_str(), stderr);
  return error.fault == Fault::invalid ? exit_wrong_call : exit_failed;
}

}  // namespace pagewarm::terminal
