#include "tools/cli/user/password.h"

#include <crypt.h>
#include <fmt/core.h>
#include <termios.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <memory>

#include "base/escape.h"

namespace pagewarm::cli {
namespace {

std::string read_line() {
  constexpr std::size_t more_than_any_password = 1024;
  std::string line;
  for (int c = std::getchar(); c != EOF && c != '\n' && line.size() < more_than_any_password; c = std::getchar()) {
    line += static_cast<char>(c);
  }
  if (line.ends_with('\r')) line.pop_back();
  if (line.starts_with("\xEF\xBB\xBF")) line.erase(0, 3);
  return line;
}

std::string ask_unseen(std::string_view prompt) {
  termios usual{};
  ::tcgetattr(STDIN_FILENO, &usual);
  termios silent = usual;
  silent.c_lflag = (silent.c_lflag & ~tcflag_t{ECHO}) | ECHONL;
  ::tcsetattr(STDIN_FILENO, TCSANOW, &silent);
  fmt::print(stderr, "{}: ", prompt);
  std::string line = read_line();
  ::tcsetattr(STDIN_FILENO, TCSANOW, &usual);
  return line;
}

}  // namespace

Result<std::string> obtain_password(const std::string& user, const std::string& variable) {
  if (!variable.empty()) {
    const char* value = std::getenv(variable.c_str());
    if (value == nullptr) return fail(Fault::invalid, fmt::format("the variable {} is not set", printable(variable)));
    return value;
  }
  if (::isatty(STDIN_FILENO) == 0) return read_line();
  std::string password = ask_unseen("Password for " + user);
  if (ask_unseen("Once more") != password)
    return fail(Fault::forbidden, "the two passwords differ; nothing was changed");
  return password;
}

Result<std::string> hash_password(const std::string& password) {
  constexpr std::size_t max_bytes = 72;
  constexpr int cost = 10;
  if (password.empty()) {
    return fail(Fault::invalid, "the password is empty; type one, send it to standard input, or use --password-env");
  }
  if (password.size() > max_bytes) return fail(Fault::invalid, "the password is over bcrypt's limit of 72 bytes");
  if (password.find('\0') != std::string::npos)
    return fail(Fault::invalid, "the password holds a NUL byte; save it as UTF-8");

  std::array<char, CRYPT_GENSALT_OUTPUT_SIZE> salt{};
  const auto scratch = std::make_unique<crypt_data>();
  const char* setting = ::crypt_gensalt_rn("$2y$", cost, nullptr, 0, salt.data(), salt.size());
  const char* hash =
      setting != nullptr ? ::crypt_rn(password.c_str(), setting, scratch.get(), sizeof *scratch) : nullptr;
  if (hash == nullptr) return fail_errno(errno, "hash the password");
  return hash;
}

}  // namespace pagewarm::cli
