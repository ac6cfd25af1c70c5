#include "daemon/api/users.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <optional>

#include "base/descriptor.h"
#include "base/escape.h"
#include "base/text.h"

namespace pagewarm::api {
namespace {

constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
constexpr std::string_view removal_start = "# removed ";

/// Each with its line end, so that together they are the text.
std::vector<std::string_view> whole_lines(std::string_view text) {
  std::vector<std::string_view> lines;
  while (!text.empty()) {
    lines.push_back(text.substr(0, std::min(text.find('\n'), text.size() - 1) + 1));
    text.remove_prefix(lines.back().size());
  }
  return lines;
}

struct UserLine {
  std::string_view name, value;
};

std::string_view content_of(std::string_view line) {
  if (line.starts_with(byte_order_mark)) line.remove_prefix(byte_order_mark.size());
  return trimmed(line);
}

/// Nothing for a blank line or a comment. A third field is a comment too.
std::optional<UserLine> parse_user_line(std::string_view line) {
  line = content_of(line);
  if (line.empty() || line.starts_with('#')) return std::nullopt;
  const auto fields = split(line, ':');
  if (fields.size() < 2) return UserLine{};
  return UserLine{trimmed(fields[0]), trimmed(fields[1])};
}

std::optional<UserLine> parse_removal(std::string_view line) {
  line = content_of(line);
  const std::size_t colon = line.find(':');
  if (!line.starts_with(removal_start) || colon == std::string_view::npos) return std::nullopt;
  return UserLine{line.substr(removal_start.size(), colon - removal_start.size()), trimmed(line.substr(colon + 1))};
}

bool is_line_of(std::string_view line, std::string_view name) {
  const auto user = parse_user_line(line);
  return user && user->name == name;
}

/// Puts `entry` in place of the lines that `is_replaced` picks, or at the end if there are none.
std::string with_line(std::string_view text, std::string entry, const auto& is_replaced) {
  const std::string_view line_end = text.find("\r\n") != std::string_view::npos ? "\r\n" : "\n";
  entry += line_end;
  std::string out;
  for (const std::string_view line : whole_lines(text)) out += is_replaced(line) ? std::exchange(entry, {}) : line;
  if (!out.empty() && !out.ends_with('\n')) out += line_end;
  return out + entry;
}

/// It never quotes the hash, which may be a password.
std::optional<std::string_view> fault_in_hash(std::string_view hash) {
  constexpr std::array bcrypt{"$2y$", "$2b$", "$2a$"};
  constexpr std::array others{"$5$", "$6$", "$y$", "$gy$", "$7$", "$1$"};
  constexpr std::size_t bcrypt_size = 60;
  const auto starts = [hash](std::string_view prefix) { return hash.starts_with(prefix); };
  if (std::ranges::any_of(bcrypt, starts) && hash.size() != bcrypt_size) return "is a bcrypt hash of the wrong length";
  if (std::ranges::any_of(bcrypt, starts) || std::ranges::any_of(others, starts)) return std::nullopt;
  if (starts("$apr1$")) return "is hashed with Apache's MD5 ($apr1$), which is not supported";
  if (starts("{SHA}")) return "is hashed with SHA-1, which is not supported";
  if (hash.find("$$") != std::string_view::npos) return "has its $ signs doubled, as for a compose file";
  return "is not a bcrypt or SHA-crypt hash";
}

}  // namespace

std::string Users::removal_of(std::string_view name) const {
  const auto found = removals.find(name);
  return found == removals.end() ? "" : found->second;
}

bool Users::has_lost(std::string_view name, const Users& earlier) const {
  return !names.contains(name) || removal_of(name) != earlier.removal_of(name);
}

Result<Users> parse_users(std::string_view text) {
  if (text.find('\0') != std::string_view::npos) {
    return fail(Fault::invalid, "it is UTF-16, or not text at all; save it as UTF-8");
  }
  Users users;
  std::size_t number = 0;
  for (const std::string_view line : whole_lines(text)) {
    ++number;
    if (const auto removal = parse_removal(line)) users.removals.emplace(removal->name, removal->value);
    const auto user = parse_user_line(line);
    if (!user) continue;
    if (users.first.empty()) users.first = user->name;
    if (user->name.empty()) {
      users.problems.push_back(fmt::format("line {} is not NAME:HASH", number));
      continue;
    }
    users.names.emplace(user->name);
    if (const auto fault = fault_in_hash(user->value)) {
      users.problems.push_back(
          fmt::format("line {}: the password of {} {}; set it with `pagewarm user add` or `htpasswd -B`", number,
                      printable(user->name), *fault));
    } else if (!users.hashes.emplace(user->name, user->value).second) {
      users.problems.push_back(
          fmt::format("line {}: {} is named again; the first line counts", number, printable(user->name)));
    }
  }
  return users;
}

Result<> check_user_name(std::string_view name) {
  constexpr std::size_t max_bytes = 255;
  if (name.empty() || name.size() > max_bytes) return fail(Fault::invalid, "a user's name must be 1 to 255 bytes long");
  if (printable(name) != name || name.find(':') != std::string_view::npos ||
      !is_line_of(std::string{name} + ":", name)) {
    return fail(Fault::invalid, fmt::format("\"{}\" cannot be a user's name: it must be UTF-8 with no colon or control "
                                            "character, no # at its start, and no space at either end",
                                            printable(name)));
  }
  return {};
}

std::string with_user(std::string_view text, std::string_view name, std::string_view hash) {
  return with_line(text, fmt::format("{}:{}", name, hash),
                   [name](std::string_view line) { return is_line_of(line, name); });
}

std::string without_user(std::string_view text, std::string_view name, std::string_view when) {
  return with_line(text, fmt::format("{}{}: {}", removal_start, name, when), [name](std::string_view line) {
    const auto earlier = parse_removal(line);
    return is_line_of(line, name) || (earlier && earlier->name == name);
  });
}

bool mentions_user(std::string_view text, std::string_view name) {
  return std::ranges::any_of(whole_lines(text), [name](std::string_view line) { return is_line_of(line, name); });
}

}  // namespace pagewarm::api
