#pragma once

#include <optional>
#include <string>

#include "daemon/http/exchange.h"
#include "daemon/signin/passwords.h"
#include "daemon/signin/roster.h"
#include "daemon/signin/session_file.h"

namespace pagewarm::signin {

/// Finds out who sent a request, by session cookie or HTTP Basic, and signs browsers in and out. Loop thread only.
class Doorkeeper {
 public:
  Doorkeeper(loop::Loop& loop, const std::string& users_file, const std::string& data);

  /// Blocks.
  [[nodiscard]] Result<> load() { return roster_.load(); }

  /// Sets the request's user and calls `admit`, or replies.
  void identify(const http::ExchangePtr& exchange, const http::Handler& admit);

  void sign_in(const http::ExchangePtr& exchange);
  void sign_out(const http::ExchangePtr& exchange);

  [[nodiscard]] std::optional<std::string> session_user(const http::Request& request);

 private:
  void identify_now(const http::ExchangePtr& exchange, const http::Handler& admit);
  bool close_sessions(const http::Request& request);
  void save_and_set_cookie(const http::ExchangePtr& exchange, std::string_view token);

  Roster roster_;
  Passwords passwords_;
  SessionFile file_;
};

}  // namespace pagewarm::signin
