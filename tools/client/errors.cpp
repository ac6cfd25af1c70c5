#include "tools/client/errors.h"

#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <nlohmann/json.hpp>

#include "base/escape.h"

namespace pagewarm::client {
namespace {

Fault fault_of(long status) {
  switch (status) {
    case 400:
      return Fault::invalid;
    case 401:
    case 403:
      return Fault::forbidden;
    case 404:
      return Fault::missing;
    case 422:
      return Fault::broken;
    case 429:
    case 503:
      return Fault::overloaded;
    case 504:
      return Fault::timeout;
    default:
      return Fault::system;
  }
}

std::string owner_note(const std::string& socket) {
  struct stat status{};
  const bool known =
      stat(socket.c_str(), &status) == 0 || stat(socket.substr(0, socket.rfind('/')).c_str(), &status) == 0;
  return known ? fmt::format("; it belongs to uid {}", status.st_uid) : "";
}

}  // namespace

Error socket_error(int code, const std::string& socket) {
  if (code == ENOENT || code == ENOTDIR || code == ECONNREFUSED) {
    return {Fault::system,
            fmt::format("no daemon is running at {}.\nStart pagewarmd, or name its folder with --data or its address "
                        "with --url.",
                        printable(socket)),
            ECONNREFUSED};
  }
  Error error = fail_errno(code, "reach the daemon at " + printable(socket)).value();
  if (code == EACCES) {
    error.message += fmt::format(" (running as uid {}{}).\nRun this as the daemon's user or with sudo, or use --url.",
                                 geteuid(), owner_note(socket));
  }
  return error;
}

Error reply_error(long status, std::string_view body, std::string_view address, std::string_view user) {
  const Fault fault = fault_of(status);
  if (status == 401) {
    return {fault, user.empty() ? fmt::format("{} needs sign-in: give --user NAME --password-env VARIABLE", address)
                                : fmt::format("{} refused the password of {}", address, printable(user))};
  }
  const auto json = nlohmann::json::parse(body, nullptr, false);
  if (const auto message = json.find("error"); message != json.end() && message->is_string()) {
    return {fault, printable(message->get_ref<const std::string&>())};
  }
  return {Fault::system, fmt::format("{} answered with status {}, and not as pagewarmd does", address, status)};
}

}  // namespace pagewarm::client
