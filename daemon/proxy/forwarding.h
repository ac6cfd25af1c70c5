#pragma once

#include <string>
#include <string_view>

#include "base/result.h"
#include "daemon/http/address.h"
#include "daemon/http/exchange.h"

// What changes in a message on its way through. Heads are always written afresh, so that the two sides cannot disagree
// on where a message ends.
namespace pagewarm::proxy {

/// Reads "http://komga:25600". The scheme, the port and a closing slash are optional.
[[nodiscard]] Result<http::Endpoint> parse_upstream(std::string_view url);

[[nodiscard]] bool asks_for_websocket(const http::Request& request);

/// It has been through so many proxies that this one must be forwarding to itself.
[[nodiscard]] bool is_forwarding_loop(const http::Request& request);

/// The request's line and headers for the service, with the closing blank line.
[[nodiscard]] std::string forwarded_head(const http::Request& request, const http::Endpoint& upstream);

/// The service's status and headers, as the client gets them.
[[nodiscard]] http::Head returned_head(int status, const http::Headers& headers, const http::Request& request,
                                       const http::Endpoint& upstream);

}  // namespace pagewarm::proxy
