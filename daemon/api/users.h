#pragma once

#include <cstddef>
#include <functional>
#include <map>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "base/result.h"

// The users file, in htpasswd's format: a line is NAME:HASH, and # starts a comment.
namespace pagewarm::api {

struct Users {
  using ByName = std::map<std::string, std::string, std::less<>>;

  ByName hashes;
  std::set<std::string, std::less<>> names;  ///< Also of those whose hash is unusable.
  ByName removals;                           ///< When each name was last removed, as `without_user` noted it.
  std::string first;                         ///< Sees what is read through other services.
  std::vector<std::string> problems;         ///< Why each line that is left out is, fit for a log.

  /// Empty if it never was.
  [[nodiscard]] std::string removal_of(std::string_view name) const;
  /// Whether the person who had this name in `earlier` is gone, even if someone else has it now.
  [[nodiscard]] bool has_lost(std::string_view name, const Users& earlier) const;
};

/// Fails only if the whole text is not such a file. The first line for a name counts.
[[nodiscard]] Result<Users> parse_users(std::string_view text);

/// Fails if the name could not be stored, or not be sent by HTTP Basic.
[[nodiscard]] Result<> check_user_name(std::string_view name);

/// Like `without_user`, it keeps every other line as it is.
[[nodiscard]] std::string with_user(std::string_view text, std::string_view name, std::string_view hash);
/// Leaves the comment `# removed NAME: WHEN`. Without it, a daemon that did not look between a removal and the name's
/// return would take the new user for the old one with a new password.
[[nodiscard]] std::string without_user(std::string_view text, std::string_view name, std::string_view when);
/// Whether a line has that name, usable or not.
[[nodiscard]] bool mentions_user(std::string_view text, std::string_view name);

}  // namespace pagewarm::api
