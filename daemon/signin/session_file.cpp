#include "daemon/signin/session_file.h"

#include <fcntl.h>
#include <spdlog/spdlog.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>

#include "base/descriptor.h"
#include "base/escape.h"
#include "daemon/api/users.h"

namespace pagewarm::signin {
namespace {

Errand::Outcome replace_file(const std::string& path, const std::string& text) {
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

}  // namespace

SessionFile::SessionFile(loop::Loop& loop, const std::string& folder)
    : path_(folder.empty() ? "" : folder + "/sessions"),
      saving_(
          loop, "sessions",
          [this] { return [path = path_, text = sessions_.text()] { return replace_file(path, text); }; },
          [this](const Errand::Outcome& saved) { follow_up(saved); }),
      retry_(loop, [this] { save([] {}); }) {
  if (!path_.empty()) load();
}

void SessionFile::load() {
  const auto text = api::read_small_file(path_);
  if (!text && text.error().code == ENOENT) return;
  auto stored = text ? Sessions::parse(*text) : fail(text.error());
  if (stored) {
    sessions_ = std::move(*stored);
    return;
  }
  spdlog::warn("leaving {} alone: {}. Until it is removed, browsers must sign in again after each restart",
               printable(path_), stored.error().message);
  path_.clear();
}

void SessionFile::save(std::function<void()> then) {
  if (path_.empty()) return then();
  saving_.run(std::move(then));
}

// Without another try, a browser that signed out while the disk was full would be let in again after any later restart.
void SessionFile::follow_up(const Errand::Outcome& saved) {
  constexpr Duration first_pause = 250ms, longest_pause = 60s;
  const bool was_failing = pause_ > Duration::zero();
  if (saved) {
    if (was_failing) spdlog::info("{} can be written again, and is up to date", printable(path_));
    pause_ = {};
    return retry_.cancel();
  }
  if (!was_failing) {
    spdlog::warn("{}; until that works again, a restart undoes recent sign-ins and sign-outs", saved.error().message);
  }
  pause_ = std::clamp(2 * pause_, first_pause, longest_pause);
  retry_.after(pause_);
}

}  // namespace pagewarm::signin
