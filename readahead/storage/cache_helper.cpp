#include "readahead/storage/cache_helper.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/socket.h>

#include <array>

#include "readahead/storage/cache_helper_child.h"

namespace pagewarm::storage {
namespace {

constexpr const char* helper_name = "pagewarm-cache";

tl::unexpected<Error> no_answer() { return fail(Fault::timeout, "the helper process that maps files does not answer"); }

Result<> add_socket(HeldPages& held) {
  int ends[2];
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0, ends) != 0)
    return fail_errno(errno, "make a socket");
  held.sockets.emplace_back(ends[0]);
  held.sender.reset(ends[1]);
  setsockopt(ends[1], SOL_SOCKET, SO_SNDBUF, &held.send_buffer_bytes, sizeof held.send_buffer_bytes);
  return {};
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
  if (pollfd ended{child_ ? child_->socket() : -1, POLLRDHUP, 0}; child_ && !failed_ && poll(&ended, 1, 0) == 0)
    return {};
  mapped_.clear();
  const std::lock_guard lock(replacing_);
  // One that is stuck in the storage stays the only one.
  if (is_stopped_ || (child_ && !child_->kill()) || (failed_ && Clock::now() - *failed_ < 1s)) return no_answer();
  child_ = std::make_unique<HelperProcess>();
  Result<> started = child_->start(program_, helper_name, environ, 5s);
  failed_ = started ? std::nullopt : std::optional(Clock::now());
  return started;
}

void CacheHelper::stop() {
  const std::lock_guard lock(replacing_);
  is_stopped_ = true;
  if (child_) child_->kill();
}

Result<CacheHelper::Words> CacheHelper::call(const Words& request, std::span<const int> descriptors) {
  if (send_message(child_->socket(), request, descriptors)) {
    if (std::optional<Message> reply = receive_message(child_->socket())) return std::move(reply->words);
  }
  child_->kill();
  failed_ = Clock::now();
  return no_answer();
}

Result<std::vector<CacheReport>> CacheHelper::inspect(const std::vector<CacheWatch>& watches) {
  const std::lock_guard lock(calling_);
  if (watches.empty() && mapped_.empty()) return {};
  if (const Result<> started = start(); !started) return fail(started.error());
  // A file outlives its mapping, so that the close which other programs' watchers see is this process's own.
  auto before = std::exchange(mapped_, {});
  Words request{helper::inspect};
  for (const CacheWatch& watch : watches) {
    request.insert(request.end(), {watch.key, watch.wants_residency ? 1U : 0U, watch.arms.size()});
    for (const auto& [sentinel, is_believed_cached] : watch.arms)
      request.push_back(2 * sentinel + (is_believed_cached ? 1 : 0));
    if (mapped_.insert(before.extract(watch.key)).inserted) continue;
    const std::shared_ptr<File> file = watch.file ? watch.file : storage_.open(watch.path).value_or(nullptr);
    mapped_[watch.key] = file;
    if (!file) continue;
    Words map{helper::map, watch.key, file->attributes().size};
    map.insert(map.end(), watch.sentinels->begin(), watch.sentinels->end());
    if (const Result<Words> done = call(map, std::array{file->descriptor()}); !done) return fail(done.error());
  }

  const Result<Words> reply = call(request);
  if (!reply) return fail(reply.error());
  std::vector<CacheReport> reports;
  for (std::span<const std::uint64_t> words = *reply; !words.empty(); words = words.subspan(2 + words[1])) {
    // On ZFS only what someone has mapped is in the page cache, so what is there says nothing about reads.
    const bool is_zfs = storage_.mount_of(watches[reports.size()].path)->type == "zfs";
    CacheReport& report = reports.emplace_back(CacheReport{words[0] != 0 && !is_zfs});
    for (const std::uint64_t flags : words.subspan(2, words[1])) {
      report.sentinels.push_back({(flags & helper::resident) != 0, (flags & helper::was_mapped) != 0,
                                  (flags & helper::referenced) != 0, (flags & helper::mapped) != 0});
    }
  }
  return reports;
}

Result<> CacheHelper::hold(const File& file, Extent extent, HeldPages& held, bool only_if_cached) {
  const std::lock_guard lock(calling_);
  if (Result<> started = start(); !started) return started;
  const std::uint64_t end = std::min(extent.end(), file.attributes().size);
  for (std::uint64_t at = extent.offset; at < end;) {
    const bool is_new = !held.sender;
    if (Result<> added = is_new ? add_socket(held) : Result<>(); !added) return added;
    const Result<Words> reply =
        call({helper::hold, at, end - at, only_if_cached ? 1U : 0U}, std::array{file.descriptor(), held.sender.get()});
    if (!reply) return fail(reply.error());
    const auto error = static_cast<int>(reply->front());
    if (error == ENODEV)
      return fail(Fault::system,
                  "this mount uses direct I/O, so it has no cache to hold. If it is a union such as mergerfs, its "
                  "disks are out of reach: run pagewarm doctor");
    if (error != 0 && (error != EAGAIN || (is_new && reply->back() <= at)))
      return fail_errno(error, "hold pages in memory");
    if (error == EAGAIN) held.sender.reset();
    at = reply->back();
  }
  return {};
}

}  // namespace pagewarm::storage
