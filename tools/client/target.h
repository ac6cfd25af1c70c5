#pragma once

#include <string>

namespace pagewarm::client {

/// Which daemon to talk to, as the command line gave it. Empty is not given.
struct Target {
  std::string data;  ///< Its DATA, for the Unix socket there.
  std::string url;   ///< In place of the socket.
  std::string user;
  std::string password_env;  ///< The variable that holds the password: a flag would show in `ps`.
};

/// The first of: the one given, $DATA, the user's own if a daemon has run there, the system service's if that exists,
/// and the user's own after all. Empty only without a home folder.
[[nodiscard]] std::string data_folder(const Target& target);

}  // namespace pagewarm::client
