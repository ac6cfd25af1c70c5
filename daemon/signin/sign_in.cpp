#include "daemon/signin/sign_in.h"

#include "base/escape.h"
#include "daemon/signin/doorkeeper.h"
#include "daemon/signin/origin.h"

namespace pagewarm::signin {

Result<std::unique_ptr<SignIn>> SignIn::start(loop::Loop& loop, http::Router& router, const Options& options) {
  std::unique_ptr<Doorkeeper> doorkeeper;
  if (!options.users_file.empty()) {
    doorkeeper = std::make_unique<Doorkeeper>(loop, options.users_file, options.data);
    if (const auto loaded = doorkeeper->load(); !loaded) return fail(loaded.error());
  }
  return std::unique_ptr<SignIn>{new SignIn(router, std::move(doorkeeper), options.no_auth)};
}

SignIn::SignIn(http::Router& router, std::unique_ptr<Doorkeeper> doorkeeper, bool no_auth)
    : doorkeeper_(std::move(doorkeeper)), checks_host_(!doorkeeper_ && !no_auth) {
  router.set_gate(std::bind_front(&SignIn::guard, this));
  router.add("GET", "/api/session", [this](const http::ExchangePtr& exchange) { describe_session(*exchange); });
  if (!doorkeeper_) return;
  router.add("POST", "/signin", std::bind_front(&Doorkeeper::sign_in, doorkeeper_.get()), http::Access::open);
  router.add("POST", "/signout", std::bind_front(&Doorkeeper::sign_out, doorkeeper_.get()), http::Access::open);
}

SignIn::~SignIn() = default;

void SignIn::guard(const http::ExchangePtr& exchange, http::Access access, const http::Handler& admit) {
  Result<> allowed = checks_host_ ? check_host(exchange->request()) : Result<>{};
  if (allowed) allowed = check_origin(exchange->request());
  if (!allowed) return exchange->reply_error(allowed.error());
  if (!doorkeeper_ || access == http::Access::open) return admit(exchange);
  doorkeeper_->identify(exchange, admit);
}

void SignIn::describe_session(http::Exchange& exchange) {
  const http::Request& request = exchange.request();
  std::string json = R"({"user":)";
  if (request.user.empty()) {
    json += "null";
  } else {
    append_json_string(json, request.user);
  }
  const bool can_sign_out = doorkeeper_ && doorkeeper_->session_user(request);
  exchange.reply_json(json + (can_sign_out ? R"(,"signOut":true})" : R"(,"signOut":false})"));
}

}  // namespace pagewarm::signin
