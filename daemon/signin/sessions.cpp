#include "daemon/signin/sessions.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <spdlog/spdlog.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <vector>

#include "base/descriptor.h"
#include "base/escape.h"
#include "base/small_file.h"
#include "base/text.h"
#include "daemon/api/users.h"
#include "daemon/signin/secrets.h"

namespace pagewarm::signin {
namespace {

/// Then a line for each session: TOKEN_DIGEST PASSWORD_STAMP EXPIRES USER, the last percent-encoded.
constexpr std::string_view sessions_heading = "pagewarm sessions 1\n";

/// Makes `text` all of the file. On failure, errno says why.
bool write_file(const std::string& path, int flags, const std::string& text) {
  const Descriptor file{::open(path.c_str(), O_WRONLY | O_CLOEXEC | O_NOFOLLOW | flags, 0600)};
  if (!file) return false;
  errno = ENOSPC;  // A short write sets none.
  return ::write(file.get(), text.data(), text.size()) == std::ssize(text) &&
         ::ftruncate(file.get(), std::ssize(text)) == 0 && ::fsync(file.get()) == 0;
}

// A file that still holds an ended session would let it in again after a restart. On a full disk there is no room for a
// second copy, so the file is overwritten; where even that takes room, as on ZFS, it goes, and all must sign in again.
FileJob::Outcome store(const std::string& path, const std::string& text, bool is_revocation) {
  const std::string draft = path + ".new";
  if (write_file(draft, O_CREAT, text) && std::rename(draft.c_str(), path.c_str()) == 0) return {};
  const int code = errno;
  if (is_revocation) {
    if (write_file(path, 0, text)) return {};
    ::unlink(path.c_str());
  }
  return fail_errno(code, "write " + printable(path));
}

}  // namespace

bool Sessions::Session::belongs_to(std::string_view hash) const {
  return !hash.empty() && password_stamp == digest_of({hash});
}

Result<Sessions> Sessions::parse(std::string_view text) {
  if (!text.empty() && !text.starts_with(sessions_heading)) {
    return fail(Fault::broken, "it is damaged, or from a newer version of pagewarm");
  }
  Sessions sessions;
  for (const std::string_view line : split(text, '\n')) {
    const auto fields = split(line, ' ');
    if (fields.size() != 4) continue;
    const auto expires = parse_number<std::int64_t>(fields[2]);
    const auto user = url_decoded(fields[3]);
    if (expires && user) sessions.by_digest_.emplace(fields[0], Session{*user, std::string{fields[1]}, *expires});
  }
  return sessions;
}

std::string Sessions::text() const {
  std::string text{sessions_heading};
  for (const auto& [digest, session] : by_digest_) {
    text += fmt::format("{} {} {} {}\n", digest, session.password_stamp, session.expires, url_encoded(session.user));
  }
  return text;
}

std::string Sessions::open(const std::string& user, std::string_view hash, std::int64_t now) {
  std::erase_if(by_digest_, [now](const auto& entry) { return entry.second.expires <= now; });
  std::vector<std::pair<std::int64_t, std::string>> own;
  for (const auto& [digest, session] : by_digest_) {
    if (session.user == user) own.emplace_back(session.expires, digest);
  }
  if (own.size() >= max_per_user) by_digest_.erase(std::ranges::min(own).second);

  std::string token = random_token();
  by_digest_[digest_of({token})] = {user, digest_of({hash}), now + lifetime.count()};
  return token;
}

const Sessions::Session* Sessions::find(std::string_view token, std::int64_t now) const {
  const auto found = by_digest_.find(digest_of({token}));
  return found != by_digest_.end() && found->second.expires > now ? &found->second : nullptr;
}

bool Sessions::close(std::string_view token) {
  if (by_digest_.erase(digest_of({token})) == 0) return false;
  ++revocations_;
  return true;
}

SessionFile::SessionFile(loop::Loop& loop, data::Folder& data)
    : path_(data.path + "/sessions"),
      saving_(
          data.worker,
          [this] {
            revocations_saving_ = sessions_.revocations();
            return std::bind_front(store, path_, sessions_.text(), revocations_saving_ != revocations_saved_);
          },
          [this](const FileJob::Outcome& saved) { follow_up(saved); }),
      retry_(loop, [this] { save([] {}); }) {}

void SessionFile::load() {
  const auto text = read_small_file(path_);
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

void SessionFile::follow_up(const FileJob::Outcome& saved) {
  constexpr Duration first_pause = 250ms, longest_pause = 60s;
  const bool was_failing = pause_ > Duration::zero();
  if (saved) {
    revocations_saved_ = revocations_saving_;
    if (was_failing) spdlog::info("{} can be written again, and is up to date", printable(path_));
    pause_ = {};
    return retry_.cancel();
  }
  if (!was_failing) {
    spdlog::warn("{}; until that works again, a restart undoes recent sign-ins, and on a read-only disk sign-outs too",
                 saved.error().message);
  }
  pause_ = std::clamp(2 * pause_, first_pause, longest_pause);
  retry_.after(pause_);
}

}  // namespace pagewarm::signin
