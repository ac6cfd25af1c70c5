// The users file, as it is read and as `pagewarm user` edits it.

#include "daemon/api/users.h"

#include <algorithm>

#include "base/escape.h"
#include "tests/fuzz/targets.h"

namespace pagewarm::fuzz {
namespace {

using Hashes = decltype(api::Users::hashes);

Hashes hashes_in(std::string_view text) { return api::parse_users(text).value().hashes; }

std::string as_saved_on_windows(std::string_view text) {
  constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
  std::string saved(text.starts_with(byte_order_mark) ? "" : byte_order_mark);
  for (const char c : text) saved += c == '\n' ? "\r\n" : std::string(1, c);
  return saved;
}

void check_edits(std::string_view text, const std::string& name) {
  constexpr std::string_view hash = "$6$salt$digest";
  Hashes expected = hashes_in(text);
  expected[name] = hash;
  const std::string added = api::with_user(text, name, hash);
  require(hashes_in(added) == expected, "setting a password changes that user and no other");
  require(std::ranges::count(api::with_user(added, name, hash), '\n') == std::ranges::count(added, '\n'),
          "setting it again adds no line");

  expected.erase(name);
  const std::string removed = api::without_user(text, name, "today");
  require(hashes_in(removed) == expected, "removing a user changes no other");
  require(!api::mentions_user(removed, name), "no line of a removed user is left");
  require(api::parse_users(removed)->removals.at(name) == "today", "the removal is noted");
}

}  // namespace

bool users(std::string_view text) {
  const Result<api::Users> parsed = api::parse_users(text);
  if (!parsed) return false;
  for (const auto& [name, hash] : parsed->hashes) {
    require(!name.empty() && name.find_first_of(":\n") == std::string::npos, "a name can be sent by HTTP Basic");
    require(hash.starts_with('$'), "no password is taken as plain text");
  }
  for (const std::string& problem : parsed->problems) require(printable(problem) == problem, "problems suit a log");
  require(hashes_in(as_saved_on_windows(text)) == parsed->hashes, "a byte-order mark and CRLF change nothing");

  check_edits(text, "reader");
  const std::string first_name(text.substr(0, text.find(':')));
  if (api::check_user_name(first_name)) check_edits(text, first_name);
  return !parsed->hashes.empty();
}

}  // namespace pagewarm::fuzz
