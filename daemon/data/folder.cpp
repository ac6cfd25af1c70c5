#include "daemon/data/folder.h"

#include <spdlog/spdlog.h>
#include <sys/stat.h>

#include <cerrno>
#include <utility>

#include "base/escape.h"
#include "daemon/api/data_folder.h"
#include "daemon/http/address.h"

namespace pagewarm::data {
namespace {

// Polled, because inotify misses what another machine does, and cannot tell of a hang.
constexpr Duration check_period = 1s;

}  // namespace

void Folder::change(std::function<Result<>()> work, std::function<void()> made,
                    std::function<void(const Error&)> failed) {
  auto done = [made = std::move(made), failed](const Result<>& result) {
    // Whatever the errno, it is the daemon's own disk that failed, and not the request.
    result ? made() : failed({Fault::system, result.error().message});
  };
  worker.run(std::move(work), std::move(done), {5s, std::move(failed)});
}

struct Keeper::Findings {
  bool was_deleted = false;
  Descriptor socket;
  std::string trouble;
};

/// What the daemon keeps in DATA while it runs. Every call may block.
class Keeper::Claim {
 public:
  explicit Claim(Lock lock)
      : lock_(std::move(lock)), socket_path_(fmt::format("{}/{}", lock_.folder(), api::socket_name)) {}

  Findings renew() {
    const Result<bool> was_deleted = lock_.renew();
    if (!was_deleted || *was_deleted) is_listening_ = false;
    // Without the lock, a socket there may be another daemon's.
    if (!was_deleted) return {.trouble = was_deleted.error().message + "; the pagewarm command will need --url"};
    if (is_listening_ && !is_socket_gone()) return {};

    Result<Descriptor> socket = http::listen_on_path(socket_path_);
    const bool was_listening = std::exchange(is_listening_, socket.has_value());
    if (!socket) return {.trouble = socket.error().message + "; the pagewarm command will need --url"};
    return {.was_deleted = *was_deleted || was_listening, .socket = std::move(*socket)};
  }

 private:
  [[nodiscard]] bool is_socket_gone() const {
    struct stat status{};
    return lstat(socket_path_.c_str(), &status) != 0 && errno == ENOENT;
  }

  Lock lock_;
  const std::string socket_path_;
  bool is_listening_ = false;
};

Keeper::Keeper(loop::Loop& loop, Folder& folder, Lock lock, Options options)
    : folder_(folder),
      options_(std::move(options)),
      claim_(std::make_shared<Claim>(std::move(lock))),
      timer_(loop, [this] { check(); }) {
  timer_.every(check_period);
  act_on(claim_->renew());
}

void Keeper::check() {
  if (std::exchange(is_checking_, true)) return;
  const auto missed = [this](const Error& error) {
    is_checking_ = error.fault == Fault::timeout;  // Otherwise it found no place in the queue.
    if (!is_checking_) return;
    complain(
        fmt::format("the disk that holds {} does not answer; the trace and saved pages wait", printable(folder_.path)));
  };
  folder_.worker.run([claim = claim_] { return claim->renew(); }, std::bind_front(&Keeper::act_on, this),
                     {options_.timeout, missed});
}

void Keeper::act_on(Findings findings) {
  is_checking_ = false;
  if (!timer_.is_set()) return;
  if (findings.socket) options_.listen(std::move(findings.socket));
  if (!findings.trouble.empty()) return complain(std::move(findings.trouble));
  if (findings.was_deleted)
    spdlog::warn("files in {} were deleted or replaced; they are made afresh", printable(folder_.path));
  if (!std::exchange(trouble_, {}).empty()) spdlog::info("{} is in use again", printable(folder_.path));
}

void Keeper::complain(std::string trouble) {
  if (trouble != trouble_) spdlog::warn("{}", trouble);
  trouble_ = std::move(trouble);
}

}  // namespace pagewarm::data
