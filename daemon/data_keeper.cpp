#include "daemon/data_keeper.h"

#include <spdlog/spdlog.h>
#include <sys/stat.h>

#include <cerrno>
#include <utility>

#include "base/escape.h"
#include "daemon/api/data_folder.h"
#include "daemon/http/address.h"

namespace pagewarm::daemon {
namespace {

// Polled, because inotify misses what another machine does, and cannot tell of a hang.
constexpr Duration look_period = 1s;

}  // namespace

struct DataKeeper::Findings {
  bool was_deleted = false;
  Descriptor socket;
  std::string trouble;
};

/// What the daemon keeps in DATA while it runs. Every call may block.
class DataKeeper::Claim {
 public:
  explicit Claim(DataLock lock)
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

  DataLock lock_;
  const std::string socket_path_;
  bool is_listening_ = false;
};

DataKeeper::DataKeeper(loop::Loop& loop, DataLock lock, Options options)
    : folder_(printable(lock.folder())),
      options_(std::move(options)),
      claim_(std::make_shared<Claim>(std::move(lock))),
      worker_(loop, "keeper", {}),
      timer_(loop, [this] { tick(); }) {
  timer_.every(look_period);
  act_on(claim_->renew());
}

// Ticks are counted, not time, so that a machine that was suspended in the middle of a look does not blame the disk.
void DataKeeper::tick() {
  if (is_looking_) {
    waited_ += look_period;
    if (waited_ < options_.patience) return;
    return complain(fmt::format("the disk that holds {} does not answer; the trace and saved pages wait", folder_));
  }
  waited_ = {};
  is_looking_ = worker_.run([claim = claim_] { return claim->renew(); },
                            [this](Findings findings) { act_on(std::move(findings)); });
}

void DataKeeper::act_on(Findings findings) {
  is_looking_ = false;
  if (!timer_.is_set()) return;
  if (findings.socket) options_.listen(std::move(findings.socket));
  if (!findings.trouble.empty()) return complain(std::move(findings.trouble));
  if (findings.was_deleted) spdlog::warn("files in {} were deleted or replaced; they are made afresh", folder_);
  if (!std::exchange(trouble_, {}).empty()) spdlog::info("{} is in use again", folder_);
}

void DataKeeper::complain(std::string trouble) {
  if (trouble != trouble_) spdlog::warn("{}", trouble);
  trouble_ = std::move(trouble);
}

}  // namespace pagewarm::daemon
