#pragma once

#include "base/result.h"
#include "daemon/http/exchange.h"

// What keeps other sites' pages from using a visitor's browser against the daemon.
namespace pagewarm::signin {

/// Fails unless the Host is an IP address or localhost. A site can point its own name at 127.0.0.1, and its pages may
/// then read whatever answers to that name.
[[nodiscard]] Result<> check_host(const http::Request& request);

/// Fails if the request may change something and a browser says that another origin's page sent it.
[[nodiscard]] Result<> check_origin(const http::Request& request);

}  // namespace pagewarm::signin
