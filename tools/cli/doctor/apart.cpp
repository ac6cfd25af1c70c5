#include "tools/cli/doctor/apart.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include <cerrno>
#include <csignal>

#include "base/descriptor.h"
#include "base/text.h"

namespace pagewarm::cli::doctor {
namespace {

// Each finding is one packet: its level, then three texts that each follow a NUL, which no path holds.
[[noreturn]] void run_checks(const std::function<void(const Say&)>& checks, int parent) {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  const int nowhere = open("/dev/null", O_RDWR | O_CLOEXEC);
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) dup2(nowhere, stream);
  checks([&](const Finding& finding) {
    const std::string packet = fmt::format("{1}{0}{2}{0}{3}{0}{4}", '\0', static_cast<int>(finding.level),
                                           finding.check, finding.message, finding.fix);
    send(parent, packet.data(), packet.size(), MSG_NOSIGNAL);
  });
  _exit(0);
}

Finding finding_in(std::string_view packet) {
  std::vector<std::string_view> parts = split(packet, '\0');
  parts.resize(4);
  return {static_cast<Level>(parse_number<int>(parts[0]).value_or(0)), std::string(parts[1]), std::string(parts[2]),
          std::string(parts[3])};
}

}  // namespace

Result<> run_apart(const std::function<void(const Say&)>& checks, Duration patience, const Say& say) {
  int ends[2];
  if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) != 0) return fail_errno(errno, "start a check");
  const Descriptor ours(ends[0]);
  Descriptor theirs(ends[1]);
  const pid_t child = fork();
  if (child < 0) return fail_errno(errno, "start a check");
  if (child == 0) run_checks(checks, theirs.get());
  theirs.reset();

  std::string packet(64 << 10, '\0');
  for (pollfd waiting{ours.get(), POLLIN, 0}; poll(&waiting, 1, static_cast<int>(to_ms(patience))) != 0;) {
    const ssize_t size = recv(ours.get(), packet.data(), packet.size(), MSG_DONTWAIT);
    if (size > 0) say(finding_in({packet.data(), static_cast<std::size_t>(size)}));
    if (size != 0) continue;
    int status = 0;
    waitpid(child, &status, 0);
    return status == 0 ? Result<>() : fail(Fault::system, "the check was killed before it finished");
  }
  kill(child, SIGKILL);
  return fail(Fault::timeout, fmt::format("no answer in {:.0f} s", to_seconds(patience)));
}

}  // namespace pagewarm::cli::doctor
