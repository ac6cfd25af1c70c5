#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "daemon/http/exchange.h"

namespace pagewarm::signin {

/// The session tokens that a request carries. Daemons under different paths of one host each add theirs.
[[nodiscard]] std::vector<std::string_view> session_tokens(const http::Request& request);

/// The value of Set-Cookie for a token, or with none, the one that clears it.
[[nodiscard]] std::string session_cookie(const http::Request& request, std::string_view token);

/// A Cookie header's value without the session. Browsers send a host's cookies to all of its ports.
[[nodiscard]] std::string without_session(std::string_view cookies);

}  // namespace pagewarm::signin
