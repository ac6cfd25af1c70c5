#pragma once

#include <memory>
#include <string>

#include "base/result.h"
#include "daemon/http/router.h"
#include "daemon/loop/loop.h"

namespace pagewarm::signin {

class Doorkeeper;

/// Guards a router: who may ask, under which host name, and from which origin. It sets the router's gate, and adds
/// `POST /signin`, `POST /signout` and `GET /api/session`. Loop thread only.
class SignIn {
 public:
  struct Options {
    std::string users_file;  ///< Empty: nobody signs in.
    std::string data;        ///< The folder where sessions outlive a restart. Empty: they do not.
    bool no_auth = false;    ///< Without users, accept any Host, not only addresses and localhost.
  };

  /// Reads the users file and the sessions, so call it before the loop runs. Fails if the users file is unusable.
  [[nodiscard]] static Result<std::unique_ptr<SignIn>> start(loop::Loop& loop, http::Router& router,
                                                             const Options& options);
  ~SignIn();

 private:
  SignIn(http::Router& router, std::unique_ptr<Doorkeeper> doorkeeper, bool no_auth);

  void guard(const http::ExchangePtr& exchange, http::Access access, const http::Handler& admit);
  void describe_session(http::Exchange& exchange);

  std::unique_ptr<Doorkeeper> doorkeeper_;  ///< Null if nobody signs in.
  const bool checks_host_;
};

}  // namespace pagewarm::signin
