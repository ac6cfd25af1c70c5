#include "tools/cli/user/edit.h"

#include <fcntl.h>
#include <fmt/chrono.h>
#include <sys/file.h>

#include <cerrno>
#include <tuple>

#include "base/descriptor.h"
#include "base/escape.h"
#include "base/small_file.h"
#include "base/time.h"
#include "daemon/api/users.h"
#include "tools/cli/user/password.h"

namespace pagewarm::cli {
namespace {

/// The users file, locked against another edit.
struct OpenUsers {
  std::string name;  ///< For messages.
  Descriptor file;
  std::string text;
};

Result<> require_file(const UserOptions& options) {
  if (!options.file.empty()) return {};
  return fail(Fault::invalid, "name the users file with --users FILE or USERS_FILE, as for pagewarmd");
}

Result<OpenUsers> open_users(const std::string& path, int create) {
  OpenUsers users{printable(path)};
  users.file.reset(::open(path.c_str(), O_RDWR | O_CLOEXEC | create, 0640));
  if (!users.file) {
    const int code = errno;
    return fail_errno(code, "change " + users.name);
  }
  ::flock(users.file.get(), LOCK_EX);
  auto text = read_small_file(path);
  if (!text) return fail(text.error());
  const auto parsed = api::parse_users(*text);
  if (!parsed) return fail(Fault::broken, fmt::format("cannot change {}: {}", users.name, parsed.error().message));
  users.text = std::move(*text);
  return users;
}

/// In place, which keeps its owner, its links, and a container's bind mount of it: a renamed copy would lose them all.
/// The room is taken first, so that a full disk leaves it as it was.
Result<> rewrite(const OpenUsers& users, const std::string& text) {
  const int fd = users.file.get();
  const auto write_from = [&](std::size_t offset) {
    errno = ENOSPC;  // A short write sets none.
    const std::string_view part = std::string_view{text}.substr(offset);
    return ::pwrite(fd, part.data(), part.size(), static_cast<off_t>(offset)) == std::ssize(part);
  };
  const bool has_room = text.size() <= users.text.size() || write_from(users.text.size());
  if (has_room && write_from(0) && ::ftruncate(fd, std::ssize(text)) == 0 && ::fsync(fd) == 0) return {};
  const int code = errno;
  if (!has_room) std::ignore = ::ftruncate(fd, std::ssize(users.text));
  return fail_errno(code, "write " + users.name);
}

/// To the millisecond, so that no two removals of one name look alike.
std::string time_now() {
  const auto now = std::chrono::system_clock::now();
  return fmt::format("{:%FT%T}.{:03}Z", fmt::gmtime(now), now.time_since_epoch() / 1ms % 1000);
}

}  // namespace

Result<> set_user(const UserOptions& options) {
  if (auto named = require_file(options); !named) return named;
  if (auto valid = api::check_user_name(options.name); !valid) return valid;
  const auto password = obtain_password(options.name, options.password_env);
  if (!password) return fail(password.error());
  const auto hash = hash_password(*password);
  if (!hash) return fail(hash.error());

  const auto users = open_users(options.file, O_CREAT);
  if (!users) return fail(users.error());
  if (auto written = rewrite(*users, api::with_user(users->text, options.name, *hash)); !written) return written;
  if (api::mentions_user(users->text, options.name)) {
    fmt::print("changed the password of {} in {}\n", options.name, users->name);
  } else {
    fmt::print("added {} to {}\n", options.name, users->name);
  }
  return {};
}

Result<> remove_user(const UserOptions& options) {
  if (auto named = require_file(options); !named) return named;
  const auto users = open_users(options.file, 0);
  if (!users) return fail(users.error());
  if (options.name.empty() || !api::mentions_user(users->text, options.name)) {
    return fail(Fault::missing, fmt::format("there is no user \"{}\" in {}", printable(options.name), users->name));
  }
  const std::string rest = api::without_user(users->text, options.name, time_now());
  if (auto written = rewrite(*users, rest); !written) return written;
  fmt::print("removed {} from {}\n", printable(options.name), users->name);
  if (api::parse_users(rest)->hashes.empty()) {
    fmt::print(stderr, "Nobody can sign in now, and pagewarmd will not start with this file until you add someone.\n");
  }
  return {};
}

}  // namespace pagewarm::cli
