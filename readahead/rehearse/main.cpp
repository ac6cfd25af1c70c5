// pagewarm-rehearse: see readahead/formats/rehearsal.h.

#include <linux/capability.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>

#include <array>
#include <cstdio>
#include <fstream>

#include "base/helper_process.h"
#include "readahead/formats/rehearsal_protocol.h"
#include "readahead/rehearse/demuxer.h"

namespace pagewarm::rehearse {
namespace {

namespace protocol = formats::rehearsal;
using Words = std::vector<std::uint64_t>;

/// From here on it can open no file or socket, and take little memory and time. Unless root, it can start no process.
void confine() {
  constexpr rlim_t max_more_memory = 512 << 20, max_cpu_seconds = 60;
  rlim_t mapped_pages = 0;
  std::ifstream("/proc/self/statm") >> mapped_pages;
  const auto limit = [](auto resource, rlim_t value) {
    const rlimit both{value, value};
    setrlimit(resource, &both);
  };
  limit(RLIMIT_AS, mapped_pages * getpagesize() + max_more_memory);
  limit(RLIMIT_CPU, max_cpu_seconds);
  for (const auto resource : {RLIMIT_NOFILE, RLIMIT_NPROC, RLIMIT_CORE}) limit(resource, 0);
  prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0);
  // With its capabilities, root could raise those limits again.
  __user_cap_header_struct header{.version = _LINUX_CAPABILITY_VERSION_3};
  std::array<__user_cap_data_struct, _LINUX_CAPABILITY_U32S_3> none{};
  syscall(SYS_capset, &header, none.data());
}

void ask_for_bytes(std::uint64_t offset, std::span<char> buffer) {
  for (std::size_t count = 0; !buffer.empty(); buffer = buffer.subspan(count), offset += count) {
    count = std::min<std::size_t>(buffer.size(), protocol::max_read_bytes);
    if (!send_message(STDIN_FILENO, Words{protocol::read, offset, count}) ||
        !receive_bytes(STDIN_FILENO, buffer.first(count)))
      _exit(0);
  }
}

Result<std::uint64_t> obey(Demuxer& demuxer, const Words& command) {
  if (command.at(0) == protocol::time_at) return demuxer.time_at(command.at(1));
  if (command.at(0) == protocol::play) return demuxer.play(command.at(1), command.at(2));
  const std::uint64_t size = command.at(1), max_probe_bytes = command.at(2);
  return demuxer.open(std::string(command.begin() + 3, command.end()), size, max_probe_bytes);
}

[[noreturn]] void serve() {
  confine();
  Demuxer demuxer(ask_for_bytes);
  if (!send_message(STDIN_FILENO, Words{protocol::ready})) _exit(0);
  while (const std::optional<Message> command = receive_message(STDIN_FILENO)) {
    const Result<std::uint64_t> answer = obey(demuxer, command->words);
    Words reply = answer ? Words{protocol::done, *answer} : Words{protocol::failed};
    if (!answer) reply.insert(reply.end(), answer.error().message.begin(), answer.error().message.end());
    if (!send_message(STDIN_FILENO, reply)) break;
  }
  _exit(0);
}

}  // namespace
}  // namespace pagewarm::rehearse

int main(int argc, char** /*argv*/) {
  if (argc == 1 && isatty(STDIN_FILENO) == 0) pagewarm::rehearse::serve();
  std::fputs("pagewarmd runs this program, to learn what a player reads. It is of no use by itself.\n", stderr);
  return 2;
}
