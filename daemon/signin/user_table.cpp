#include "daemon/signin/user_table.h"

#include <spdlog/spdlog.h>

#include <cerrno>

#include "base/escape.h"
#include "base/small_file.h"

namespace pagewarm::signin {
namespace {

Result<api::Users> users_in(const Result<std::string>& text, const std::string& path) {
  if (!text) return fail(text.error());
  auto users = api::parse_users(*text);
  if (!users) users.error().message = fmt::format("cannot use {}: {}", printable(path), users.error().message);
  return users;
}

}  // namespace

UserTable::UserTable(loop::Loop& loop, std::string path, Listener changed)
    : path_(std::move(path)),
      changed_(std::move(changed)),
      worker_(loop, "users-file", {}),
      reading_(
          worker_, [this] { return [path = path_] { return read_small_file(path); }; },
          [this](const FileJob::Outcome& text) { take(text); }) {}

Result<> UserTable::load() {
  const auto text = read_small_file(path_);
  auto users = users_in(text, path_);
  const std::string add = fmt::format("`pagewarm user add NAME --users {}`", printable(path_));
  if (!users) {
    Error error = users.error();
    if (error.code == ENOENT) error.message += ". Make the users file with " + add;
    if (error.code == EACCES) error.message += fmt::format(". Let uid {} read the users file", ::geteuid());
    return fail(std::move(error));
  }
  if (users->hashes.empty()) {
    const std::string why = users->problems.empty() ? "it is empty; add someone with " + add : users->problems.front();
    return fail(Fault::invalid, fmt::format("nobody in the users file {} can sign in: {}", printable(path_), why));
  }
  read_at_ = Clock::now();
  adopt(*text, std::move(*users));
  return {};
}

void UserTable::take(const Result<std::string>& text) {
  read_at_ = Clock::now();
  if (text && *text == text_) return last_error_.clear();
  auto users = users_in(text, path_);
  if (!users) {
    if (std::exchange(last_error_, users.error().message) == users.error().message) return;
    return spdlog::warn("{}; the users stay as they were", last_error_);
  }
  last_error_.clear();
  spdlog::info("{} has changed; users who can sign in: {}", printable(path_), users->hashes.size());
  adopt(*text, std::move(*users));
}

void UserTable::adopt(std::string text, api::Users users) {
  text_ = std::move(text);
  users_ = std::move(users);
  if (changed_) changed_(users_);
  constexpr std::size_t max_shown = 10;
  for (std::size_t at = 0; at < std::min(users_.problems.size(), max_shown); ++at) {
    spdlog::warn("{}, {}", printable(path_), users_.problems[at]);
  }
}

std::string_view UserTable::hash_of(std::string_view user) const {
  const auto found = users_.hashes.find(user);
  return found == users_.hashes.end() ? std::string_view{} : found->second;
}

std::string_view UserTable::any_hash() const {
  return users_.hashes.empty() ? std::string_view{} : users_.hashes.begin()->second;
}

}  // namespace pagewarm::signin
