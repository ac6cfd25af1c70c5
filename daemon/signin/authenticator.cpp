#include "daemon/signin/authenticator.h"

#include <fmt/core.h>

#include <algorithm>
#include <ctime>

#include "base/escape.h"
#include "base/text.h"
#include "daemon/signin/cookie.h"
#include "daemon/signin/origin.h"

namespace pagewarm::signin {
namespace {

using Verdict = Passwords::Verdict;

/// The challenge makes a browser open its own password box, which would cover the reader or the form.
http::Headers challenge_for(const http::Request& request) {
  const bool is_from_page = request.header("X-Requested-With") || request.header("Origin") ||
                            !session_tokens(request).empty() ||
                            request.header("Sec-Fetch-Dest").value_or("document") != "document";
  if (is_from_page) return {};
  return {{"WWW-Authenticate", R"(Basic realm="pagewarm", charset="UTF-8")"}};
}

/// Relative, so that it holds under any path prefix.
std::string way_to_form(const http::Request& request) {
  const std::string_view path = std::string_view{request.target}.substr(0, request.target.find('?'));
  std::string way;
  for (auto depth = std::ranges::count(path, '/'); depth > 1; --depth) way += "../";
  return way + (request.path == "/perf" ? "signin?next=perf" : "signin");
}

void ask_to_sign_in(http::Exchange& exchange) {
  const http::Request& request = exchange.request();
  // Some HTTP libraries accept text/html by default and wait for a challenge. Browsers also name a language.
  const bool is_navigation = request.method == "GET" &&
                             request.header("Accept").value_or("").starts_with("text/html") &&
                             request.header("Accept-Language");
  if (is_navigation) return exchange.reply({303, {{"Location", way_to_form(request)}, {"Cache-Control", "no-store"}}});
  exchange.reply_error(401, "sign in first, at /signin or with HTTP Basic", challenge_for(request));
}

void refuse_password(http::Exchange& exchange, Verdict verdict, http::Headers challenge) {
  if (verdict.kind == Verdict::wrong) return exchange.reply_error(401, "wrong name or password", std::move(challenge));
  if (verdict.kind == Verdict::busy)
    return exchange.reply_error(503, "too many passwords are being checked; try again");
  const auto seconds = std::chrono::ceil<std::chrono::seconds>(verdict.wait).count();
  exchange.reply_error(429, fmt::format("too many wrong passwords; try again in {} s", seconds),
                       {{"Retry-After", std::to_string(seconds)}});
}

}  // namespace

Result<std::unique_ptr<Authenticator>> Authenticator::start(loop::Loop& loop, http::Router& router, data::Folder& data,
                                                            const Options& options) {
  std::unique_ptr<Authenticator> self{new Authenticator(loop, data, options)};
  if (self->has_users_) {
    if (const auto loaded = self->users_.load(); !loaded) return fail(loaded.error());
    self->file_.load();
    router.add("POST", "/signin", std::bind_front(&Authenticator::sign_in, self.get()), http::Access::open);
    router.add("POST", "/signout", std::bind_front(&Authenticator::sign_out, self.get()), http::Access::open);
  }
  router.add("GET", "/api/session", std::bind_front(&Authenticator::describe_session, self.get()));
  router.set_gate(std::bind_front(&Authenticator::guard, self.get()));
  return self;
}

Authenticator::Authenticator(loop::Loop& loop, data::Folder& data, const Options& options)
    : has_users_(!options.users_file.empty()),
      checks_host_(!has_users_ && !options.no_auth),
      users_(loop, options.users_file, options.users_changed),
      passwords_(loop, users_),
      file_(loop, data) {}

void Authenticator::guard(const http::ExchangePtr& exchange, http::Access access, const http::Handler& admit) {
  Result<> allowed = checks_host_ ? check_host(exchange->request()) : Result<>{};
  if (allowed) allowed = check_origin(exchange->request());
  if (!allowed) return exchange->reply_error(allowed.error());
  if (!has_users_ && exchange->request().path == "/signin" && exchange->request().method == "GET") {
    return exchange->reply({303, {{"Location", "./"}, {"Cache-Control", "no-store"}}});
  }
  if (access == http::Access::open) return admit(exchange);
  if (!has_users_) return admit_as("", exchange, admit);
  if (users_.is_fresh(exchange->request().arrived)) return identify(exchange, admit);
  users_.refresh([this, exchange, &admit] {
    if (!exchange->is_over()) identify(exchange, admit);
  });
}

void Authenticator::identify(const http::ExchangePtr& exchange, const http::Handler& admit) {
  http::Request& request = exchange->request();
  if (const auto user = session_user(request)) {
    request.can_sign_out = true;
    return admit_as(*user, exchange, admit);
  }
  const auto basic = parse_basic(request.header("Authorization").value_or(""));
  if (!basic) return ask_to_sign_in(*exchange);
  passwords_.check(request.address, *basic, [this, exchange, &admit, user = basic->user](Verdict verdict) {
    if (verdict.kind != Verdict::right) return refuse_password(*exchange, verdict, challenge_for(exchange->request()));
    if (!exchange->is_over()) admit_as(user, exchange, admit);
  });
}

// All of a browser's tabs share one cookie, so a tab says whom it was opened for.
void Authenticator::admit_as(const std::string& user, const http::ExchangePtr& exchange,
                             const http::Handler& admit) const {
  exchange->request().user = user;
  exchange->request().is_first_user = has_users_ && users_.is_first(user);
  if (const auto meant = exchange->request().header("X-Account"); meant && *meant != account_of(user)) {
    return exchange->reply_error(409, "this page was opened under another sign-in; load it again");
  }
  admit(exchange);
}

/// Not the name, which a later user may be given.
std::string Authenticator::account_of(const std::string& user) const {
  return digest_of({"account", user, users_.hash_of(user)});
}

std::optional<std::string> Authenticator::session_user(const http::Request& request) {
  for (const std::string_view token : session_tokens(request)) {
    const Sessions::Session* session = file_.sessions().find(token, std::time(nullptr));
    if (session != nullptr && session->belongs_to(users_.hash_of(session->user))) return session->user;
  }
  return std::nullopt;
}

void Authenticator::describe_session(const http::ExchangePtr& exchange) const {
  const http::Request& request = exchange->request();
  std::string json = R"({"user":)";
  if (request.user.empty()) {
    json += "null";
  } else {
    append_json_string(json, request.user);
  }
  json += request.can_sign_out ? R"(,"signOut":true})" : R"(,"signOut":false})";
  // By this a client can date the saves that it may have to send late.
  const std::string now = std::to_string(epoch_ms_now());
  exchange->reply_json(std::move(json), 200, {{"X-Account", account_of(request.user)}, {"X-Clock", now}});
}

void Authenticator::sign_in(const http::ExchangePtr& exchange) {
  const auto typed = http::form_value(exchange->request().body, "user");
  const auto password = http::form_value(exchange->request().body, "password");
  if (!typed || !password) return exchange->reply_error(400, "send a URL-encoded form with `user` and `password`");
  const std::string user{trimmed(*typed)};  // Phone keyboards add a space after a word.
  const auto decide = [this, exchange, user](Verdict verdict) {
    if (verdict.kind != Verdict::right) return refuse_password(*exchange, verdict, {});
    exchange->request().user = user;
    close_sessions(exchange->request());
    save_and_set_cookie(exchange, file_.sessions().open(user, users_.hash_of(user), std::time(nullptr)));
  };
  users_.refresh([this, decide, address = exchange->request().address, credentials = Credentials{user, *password}] {
    passwords_.check(address, credentials, decide);
  });
}

void Authenticator::sign_out(const http::ExchangePtr& exchange) {
  if (close_sessions(exchange->request())) return save_and_set_cookie(exchange, "");
  exchange->reply({204, {{"Set-Cookie", session_cookie(exchange->request(), "")}}});
}

bool Authenticator::close_sessions(const http::Request& request) {
  bool any = false;
  for (const std::string_view token : session_tokens(request)) any |= file_.sessions().close(token);
  return any;
}

void Authenticator::save_and_set_cookie(const http::ExchangePtr& exchange, std::string_view token) {
  file_.save([exchange, cookie = session_cookie(exchange->request(), token)] {
    exchange->reply({204, {{"Set-Cookie", cookie}, {"Cache-Control", "no-store"}}});
  });
}

}  // namespace pagewarm::signin
