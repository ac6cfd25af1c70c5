#include "readahead/storage/cache_helper.h"

#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include <array>
#include <csignal>
#include <thread>

#include "readahead/storage/cache_helper_child.h"

namespace pagewarm::storage {
namespace {

constexpr const char* helper_name = "pagewarm-cache";
constexpr int answers_within_s = 5;

Result<std::pair<Descriptor, Descriptor>> socket_pair(int flags) {
  int ends[2];
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | flags, 0, ends) != 0) return fail_errno(errno, "make a socket");
  return std::pair(Descriptor(ends[0]), Descriptor(ends[1]));
}

}  // namespace

void CacheHelper::run_if_asked(std::span<char* const> arguments) {
  if (arguments.empty() || std::string_view(arguments[0]) != helper_name) return;
  prctl(PR_SET_NAME, helper_name);
  helper::serve(STDIN_FILENO);
}

bool CacheHelper::holds_quietly() {
  static const bool is_allowed = vmsplice(-1, nullptr, 0, 0) == 0 || errno == EBADF;
  return is_allowed;
}

Result<> CacheHelper::start() {
  if (pollfd ended{socket_.get(), POLLRDHUP, 0}; socket_ && poll(&ended, 1, 0) == 0) return {};
  kill_child();
  socket_.reset();
  mapped_.clear();
  const std::lock_guard lock(mutex_);
  // One that is stuck in the storage stays the only one.
  if (is_stopped_ || child_ != 0 || Clock::now() < next_start_) {
    return fail(Fault::timeout, "the helper process that maps files does not answer");
  }
  auto sockets = socket_pair(0);
  if (!sockets) return fail(sockets.error());
  const timeval limit{.tv_sec = answers_within_s};
  for (const int option : {SO_RCVTIMEO, SO_SNDTIMEO})
    setsockopt(sockets->first.get(), SOL_SOCKET, option, &limit, sizeof limit);

  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, sockets->second.get(), STDIN_FILENO);
  posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, "/dev/null", O_WRONLY, 0);
  posix_spawn_file_actions_adddup2(&actions, STDOUT_FILENO, STDERR_FILENO);
  const std::array<char*, 2> arguments{const_cast<char*>(helper_name), nullptr};
  const int error = posix_spawn(&child_, program_.c_str(), &actions, nullptr, arguments.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  if (error != 0) {
    child_ = 0;
    next_start_ = Clock::now() + 1s;
    return fail_errno(error, "start the helper process that maps files");
  }
  socket_ = std::move(sockets->first);
  return {};
}

void CacheHelper::kill_child() {
  const std::lock_guard lock(mutex_);
  if (child_ == 0) return;
  kill(child_, SIGKILL);
  for (int tries = 0; tries < 50 && child_ != 0; ++tries) {
    if (waitpid(child_, nullptr, WNOHANG) != 0) child_ = 0;
    if (child_ != 0) std::this_thread::sleep_for(2ms);
  }
}

void CacheHelper::stop() {
  {
    const std::lock_guard lock(mutex_);
    is_stopped_ = true;
  }
  kill_child();
  const std::lock_guard lock(mutex_);
  if (child_ != 0) std::thread([stuck = std::exchange(child_, 0)] { waitpid(stuck, nullptr, 0); }).detach();
}

Result<CacheHelper::Words> CacheHelper::call(const Words& request, std::span<const int> descriptors) {
  if (helper::send_message(socket_.get(), request, descriptors)) {
    if (std::optional<helper::Message> reply = helper::receive_message(socket_.get())) return std::move(reply->words);
  }
  kill_child();
  socket_.reset();
  next_start_ = Clock::now() + 1s;
  return fail(Fault::timeout, "the helper process that maps files does not answer");
}

Result<std::vector<CacheReport>> CacheHelper::inspect(const std::vector<CacheWatch>& watches) {
  if (watches.empty() && mapped_.empty()) return {};
  if (const Result<> started = start(); !started) return fail(started.error());
  const std::set<std::uint64_t> before = std::exchange(mapped_, {});
  Words request{helper::inspect};
  for (const CacheWatch& watch : watches) {
    request.insert(request.end(), {watch.key, watch.wants_residency ? 1U : 0U, watch.arms.size()});
    for (const auto& [sentinel, is_believed_cached] : watch.arms)
      request.push_back(2 * sentinel + (is_believed_cached ? 1 : 0));
    mapped_.insert(watch.key);
    // ZFS has a cache of its own, and a mapping would only make a second copy.
    if (before.contains(watch.key) || storage_.mount_of(watch.path)->type == "zfs") continue;
    const std::shared_ptr<File> file = watch.file ? watch.file : storage_.open(watch.path).value_or(nullptr);
    if (!file) continue;
    Words map{helper::map, watch.key, file->attributes().size};
    map.insert(map.end(), watch.sentinels->begin(), watch.sentinels->end());
    if (const Result<Words> done = call(map, std::array{file->descriptor()}); !done) return fail(done.error());
  }

  const Result<Words> reply = call(request);
  if (!reply) return fail(reply.error());
  std::vector<CacheReport> reports;
  for (std::span<const std::uint64_t> words = *reply; !words.empty(); words = words.subspan(2 + words[1])) {
    CacheReport& report = reports.emplace_back(CacheReport{words[0] != 0});
    for (const std::uint64_t flags : words.subspan(2, words[1])) {
      report.sentinels.push_back({(flags & helper::resident) != 0, (flags & helper::was_mapped) != 0,
                                  (flags & helper::referenced) != 0, (flags & helper::mapped) != 0});
    }
  }
  return reports;
}

Result<Descriptor> CacheHelper::hold(const File& file, std::span<const Extent> extents) {
  if (const Result<> started = start(); !started) return fail(started.error());
  auto sockets = socket_pair(SOCK_NONBLOCK);
  if (!sockets) return fail(sockets.error());
  const int room = 16 << 20;  // The kernel allows less, and each byte that it does holds 64 or more.
  setsockopt(sockets->second.get(), SOL_SOCKET, SO_SNDBUF, &room, sizeof room);
  Words request{helper::hold};
  for (const Extent& extent : extents) {
    const std::uint64_t end = std::min(extent.end(), file.attributes().size);
    if (extent.offset < end) request.insert(request.end(), {extent.offset, end - extent.offset});
  }
  const Result<Words> reply = call(request, std::array{file.descriptor(), sockets->second.get()});
  if (!reply) return fail(reply.error());
  const auto error = static_cast<int>(reply->front());
  if (error == ENODEV) return fail(Fault::system, "this mount uses direct I/O, so it has no cache to hold");
  if (error != 0) return fail_errno(error, "hold pages in memory");
  return std::move(sockets->first);
}

}  // namespace pagewarm::storage
