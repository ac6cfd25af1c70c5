#include "daemon/servers/kind.h"

#include <curl/curl.h>
#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <optional>

#include "base/text.h"

namespace pagewarm::servers {
namespace {

std::string_view unquoted(std::string_view text) {
  constexpr std::string_view wrapping = " \t\r\n\"'";
  text.remove_prefix(std::min(text.size(), text.find_first_not_of(wrapping)));
  return text.substr(0, text.find_last_not_of(wrapping) + 1);
}

/// What is left of a path without the page of the server's web app that it may lead to.
std::string base_path(std::string_view path) {
  constexpr std::array<std::string_view, 5> app_pages{"web", "login", "home", "dashboard", "library"};
  std::string base;
  for (const std::string_view name : split(path, '/')) {
    if (std::ranges::count(app_pages, name) > 0) break;
    if (!name.empty()) base += fmt::format("/{}", name);
  }
  return base;
}

/// Drops the query too: a copied address often has a token there.
std::optional<std::string> base_url(std::string_view text) {
  const std::unique_ptr<CURLU, void (*)(CURLU*)> url(curl_url(), curl_url_cleanup);
  const auto part = [&](CURLUPart which) {
    char* value = nullptr;
    curl_url_get(url.get(), which, &value, 0);
    const std::unique_ptr<char, void (*)(void*)> owned(value, curl_free);
    return std::string(value != nullptr ? value : "");
  };
  if (curl_url_set(url.get(), CURLUPART_URL, std::string(text).c_str(), 0) != CURLUE_OK) return std::nullopt;
  const std::string scheme = part(CURLUPART_SCHEME), port = part(CURLUPART_PORT);
  if (scheme != "http" && scheme != "https") return std::nullopt;
  if (!part(CURLUPART_USER).empty() || !part(CURLUPART_PASSWORD).empty()) return std::nullopt;
  return fmt::format("{}://{}{}{}{}", scheme, part(CURLUPART_HOST), port.empty() ? "" : ":", port,
                     base_path(part(CURLUPART_PATH)));
}

std::vector<std::string> split_keys(std::string_view text) {
  std::vector<std::string> keys;
  for (const std::string_view line : split(text, '\n')) {
    for (const std::string_view pasted : split(line, ',')) {
      const std::string_view key = unquoted(pasted);
      if (!key.empty() && std::ranges::count(keys, key) == 0) keys.emplace_back(key);
    }
  }
  return keys;
}

bool fits_a_header(std::string_view key) {
  return std::ranges::all_of(key, [](char c) { return c > ' ' && c <= '~' && c != '"'; });
}

}  // namespace

std::string Kind::variable(std::string_view suffix) const {
  std::string text = fmt::format("{}_{}", name, suffix);
  for (char& c : text) c = static_cast<char>(std::toupper(c));
  return text;
}

Result<Server> parse_server(const Kind& kind, std::string_view url, std::string_view keys) {
  const auto refuse = [&](std::string_view suffix, const std::string& fault) {
    return fail(Fault::invalid, fmt::format("{} {}", kind.variable(suffix), fault));
  };
  Server server{&kind, base_url(unquoted(url)).value_or(""), split_keys(keys)};
  if (server.url.empty()) {
    return refuse("URL", fmt::format("(--{0}-url) must be an http or https address with no password in it, such as "
                                     "http://{0}:{1}",
                                     kind.name, kind.usual_port));
  }
  if (server.keys.empty()) {
    return refuse("KEY", fmt::format("is missing: set it to {}, or name a file that holds it in {}", kind.right_key,
                                     kind.variable("KEY_FILE")));
  }
  if (!std::ranges::all_of(server.keys, fits_a_header)) {
    return refuse("KEY", "has a space or another character in it that no key has: copy it again");
  }
  if (server.keys.size() > 1 && !kind.has_personal_keys) {
    return refuse("KEY", fmt::format("holds several keys, but one is enough for everybody: keep {}", kind.right_key));
  }
  return server;
}

}  // namespace pagewarm::servers
