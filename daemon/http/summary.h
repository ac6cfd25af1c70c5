#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>

#include "base/time.h"
#include "daemon/http/exchange.h"

namespace pagewarm::http {

/// Gives the decoded path of a request's target, without its secrets.
using PathMask = std::string (*)(std::string_view target);

/// How an exchange went. It lasts as long as the call that it is passed to.
struct Summary {
  static constexpr int client_left = 499;

  const Request& request;  ///< Method and path are empty if it could not be parsed.
  const Phases& phases;
  int status = client_left;
  std::uint64_t bytes = 0;  ///< Of the body, taken by the socket.
  std::int64_t conn = 0;    ///< Which request on its connection, from 1.
  bool aborted = false;     ///< The reply was cut short, or never sent.
  Duration total{};         ///< Since arrival.
  Duration net_wait{};      ///< How long there was something to send and the socket would not take it.
  PathMask mask = nullptr;

  /// The only form of the path that may be recorded.
  [[nodiscard]] std::string path_for_trace() const {
    return mask != nullptr && !request.path.empty() ? mask(request.target) : request.path;
  }
};

using Observer = std::function<void(const Summary&)>;

}  // namespace pagewarm::http
