#pragma once

#include <memory>
#include <optional>
#include <string>

#include "daemon/http/router.h"
#include "daemon/signin/passwords.h"
#include "daemon/signin/sessions.h"
#include "daemon/signin/user_table.h"

namespace pagewarm::signin {

/// Guards a router: who may ask, by session cookie or HTTP Basic, under which host name, and from which origin. It sets
/// the router's gate, and adds `POST /signin`, `POST /signout` and `GET /api/session`. Loop thread only.
class Authenticator {
 public:
  struct Options {
    std::string users_file;  ///< Empty: nobody signs in.
    bool no_auth = false;    ///< Without users, accept any Host, not only addresses and localhost.
    UserTable::Listener users_changed;
  };

  /// Reads the users file and the sessions, so call it before the loop runs. Fails if the users file is unusable.
  [[nodiscard]] static Result<std::unique_ptr<Authenticator>> start(loop::Loop& loop, http::Router& router,
                                                                    data::Folder& data, const Options& options);

 private:
  Authenticator(loop::Loop& loop, data::Folder& data, const Options& options);

  void guard(const http::ExchangePtr& exchange, http::Access access, const http::Handler& admit);
  void identify(const http::ExchangePtr& exchange, const http::Handler& admit);
  void admit_as(const std::string& user, const http::ExchangePtr& exchange, const http::Handler& admit) const;
  [[nodiscard]] std::string account_of(const std::string& user) const;
  [[nodiscard]] std::optional<std::string> session_user(const http::Request& request);

  void describe_session(const http::ExchangePtr& exchange) const;
  void sign_in(const http::ExchangePtr& exchange);
  void sign_out(const http::ExchangePtr& exchange);
  bool close_sessions(const http::Request& request);
  void save_and_set_cookie(const http::ExchangePtr& exchange, std::string_view token);

  const bool has_users_, checks_host_;
  UserTable users_;
  Passwords passwords_;
  SessionFile file_;
};

}  // namespace pagewarm::signin
