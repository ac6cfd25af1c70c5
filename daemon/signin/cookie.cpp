#include "daemon/signin/cookie.h"

#include <fmt/core.h>

#include "base/text.h"
#include "daemon/signin/sessions.h"

namespace pagewarm::signin {
namespace {

constexpr std::string_view cookie_start = "pagewarm_session=";

}  // namespace

std::vector<std::string_view> session_tokens(const http::Request& request) {
  constexpr std::size_t max_tokens = 8;
  std::vector<std::string_view> tokens;
  for (const auto& [name, value] : request.headers) {
    if (!equal_ignoring_case(name, "Cookie")) continue;
    for (std::string_view cookie : split(value, ';')) {
      cookie = trimmed(cookie);
      if (cookie.starts_with(cookie_start) && tokens.size() < max_tokens)
        tokens.push_back(cookie.substr(cookie_start.size()));
    }
  }
  return tokens;
}

// With no Path, a cookie covers the folder of the route that set it, whatever prefix a reverse proxy has put there.
std::string session_cookie(const http::Request& request, std::string_view token) {
  const auto origin = request.header("Origin");
  const bool is_https =
      origin ? origin->starts_with("https://") : http::lists_token(request.headers, "X-Forwarded-Proto", "https");
  return fmt::format("{}{}; Max-Age={}; HttpOnly; SameSite=Lax{}", cookie_start, token,
                     token.empty() ? 0 : Sessions::lifetime.count(), is_https ? "; Secure" : "");
}

std::string without_session(std::string_view cookies) {
  std::string others;
  for (const std::string_view cookie : split(cookies, ';')) {
    if (!trimmed(cookie).starts_with(cookie_start)) others.append(";").append(cookie);
  }
  return std::string{trimmed(std::string_view{others}.substr(others.empty() ? 0 : 1))};
}

}  // namespace pagewarm::signin
