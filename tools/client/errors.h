#pragma once

#include <string>
#include <string_view>

#include "base/result.h"

// What a user is told when a call fails. Every message is safe to print.
namespace pagewarm::client {

/// The socket, or the folder that holds it, could not be reached. `code` is the errno.
[[nodiscard]] Error socket_error(int code, const std::string& socket);

/// The server answered with a status other than 2xx. `user` is who the call signed in as, if anyone.
[[nodiscard]] Error reply_error(long status, std::string_view body, std::string_view address, std::string_view user);

}  // namespace pagewarm::client
