#include "base/helper_process.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <cstring>
#include <thread>

namespace pagewarm {
namespace {

constexpr std::size_t max_descriptors = 2, max_words = 1 << 22;

struct alignas(cmsghdr) ControlBuffer : std::array<char, CMSG_SPACE(max_descriptors * sizeof(int))> {};

bool transfer_all(auto call, int socket, auto* bytes, std::size_t size) {
  for (ssize_t count = 0; size > 0; bytes += count, size -= count) {
    count = TEMP_FAILURE_RETRY(call(socket, bytes, size, MSG_NOSIGNAL));
    if (count <= 0) return false;
  }
  return true;
}

}  // namespace

bool send_bytes(int socket, std::span<const char> bytes) {
  return transfer_all(send, socket, bytes.data(), bytes.size());
}

bool receive_bytes(int socket, std::span<char> bytes) { return transfer_all(recv, socket, bytes.data(), bytes.size()); }

// The count goes first, and carries the descriptors.
bool send_message(int socket, std::span<const std::uint64_t> words, std::span<const int> descriptors) {
  std::uint64_t count = words.size();
  iovec first{&count, sizeof count};
  ControlBuffer control{};
  msghdr header{.msg_iov = &first, .msg_iovlen = 1};
  if (!descriptors.empty()) {
    header.msg_control = control.data();
    header.msg_controllen = CMSG_SPACE(descriptors.size_bytes());
    *CMSG_FIRSTHDR(&header) = {CMSG_LEN(descriptors.size_bytes()), SOL_SOCKET, SCM_RIGHTS};
    std::memcpy(CMSG_DATA(CMSG_FIRSTHDR(&header)), descriptors.data(), descriptors.size_bytes());
  }
  return TEMP_FAILURE_RETRY(sendmsg(socket, &header, MSG_NOSIGNAL)) == sizeof count &&
         send_bytes(socket, {reinterpret_cast<const char*>(words.data()), words.size_bytes()});
}

std::optional<Message> receive_message(int socket) {
  std::uint64_t count = 0;
  iovec first{&count, sizeof count};
  ControlBuffer control{};
  msghdr header{.msg_iov = &first, .msg_iovlen = 1, .msg_control = control.data(), .msg_controllen = control.size()};
  if (TEMP_FAILURE_RETRY(recvmsg(socket, &header, MSG_CMSG_CLOEXEC)) != sizeof count) return std::nullopt;
  Message message;
  if (const cmsghdr* rights = CMSG_FIRSTHDR(&header)) {
    std::vector<int> descriptors((rights->cmsg_len - CMSG_LEN(0)) / sizeof(int));
    std::memcpy(descriptors.data(), CMSG_DATA(rights), descriptors.size() * sizeof(int));
    for (const int fd : descriptors) message.descriptors.emplace_back(fd);
  }
  if (count > max_words) return std::nullopt;
  message.words.resize(count);
  if (!receive_bytes(socket, {reinterpret_cast<char*>(message.words.data()), message.words.size() * sizeof count}))
    return std::nullopt;
  return message;
}

HelperProcess::~HelperProcess() {
  if (!kill()) std::thread([stuck = child_] { waitpid(stuck, nullptr, 0); }).detach();
}

Result<> HelperProcess::start(const std::string& program, const char* name, char* const* environment,
                              std::chrono::seconds patience) {
  int ends[2];
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0) return fail_errno(errno, "make a socket");
  socket_.reset(ends[0]);
  const Descriptor theirs(ends[1]);
  const timeval limit{.tv_sec = static_cast<time_t>(patience.count())};
  for (const int option : {SO_RCVTIMEO, SO_SNDTIMEO}) setsockopt(socket(), SOL_SOCKET, option, &limit, sizeof limit);

  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, theirs.get(), STDIN_FILENO);
  posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, "/dev/null", O_WRONLY, 0);
  posix_spawn_file_actions_adddup2(&actions, STDOUT_FILENO, STDERR_FILENO);
  const std::array<char*, 2> arguments{const_cast<char*>(name), nullptr};
  pid_t child = 0;
  const int error = posix_spawn(&child, program.c_str(), &actions, nullptr, arguments.data(), environment);
  posix_spawn_file_actions_destroy(&actions);
  if (error != 0) return fail_errno(error, std::string("start ") + name);
  const std::lock_guard lock(mutex_);
  child_ = child;
  return {};
}

bool HelperProcess::kill() {
  const std::lock_guard lock(mutex_);
  if (child_ != 0) ::kill(child_, SIGKILL);
  for (int tries = 0; tries < 50 && child_ != 0; ++tries) {
    if (waitpid(child_, nullptr, WNOHANG) != 0) child_ = 0;
    if (child_ != 0) std::this_thread::sleep_for(2ms);
  }
  return child_ == 0;
}

}  // namespace pagewarm
