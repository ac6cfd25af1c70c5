#include "daemon/serve/app_routes.h"

#include <algorithm>
#include <array>
#include <string>

#include "daemon/web/assets.h"

namespace pagewarm::serve {
namespace {

// Nothing comes from another origin, nothing inline runs, and no text can be turned into markup.
constexpr const char* app_policy =
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' blob:; connect-src 'self'; "
    "form-action 'self'; base-uri 'none'; frame-ancestors 'self'; require-trusted-types-for 'script'";

constexpr std::array<std::string_view, 5> sign_in_files{"signin.html", "app/signin.js", "app/handover.js",
                                                        "app/base.css", "app/icon.svg"};

std::string route_of(std::string_view name) {
  if (name == "index.html") return "/";
  if (name.ends_with(".html")) name = name.substr(0, name.rfind('.'));
  return "/" + std::string(name);
}

void send_asset(http::Exchange& exchange, const web::Asset& asset) {
  // The addresses stay the same from one release to the next, so a browser has to ask each time. Not for the icon,
  // which it would ask for at every page turn.
  const char* const caching = asset.name.ends_with(".svg") ? "max-age=86400" : "no-cache";
  http::Head head{200, {{"ETag", std::string(asset.etag)}, {"Cache-Control", caching}}};
  // A search, because a reverse proxy that compresses marks the tag as weak.
  if (exchange.request().header("If-None-Match").value_or("").find(asset.etag) != std::string_view::npos) {
    head.status = 304;
    return exchange.reply(std::move(head));
  }
  head.headers.emplace_back("Content-Type", asset.media_type);
  head.headers.emplace_back("Content-Security-Policy", app_policy);
  head.headers.emplace_back("X-Content-Type-Options", "nosniff");
  head.headers.emplace_back("Referrer-Policy", "same-origin");
  exchange.reply(std::move(head), std::string(asset.body));
}

/// A page finds its files by relative addresses, so it cannot be served a level down. The way back is relative too, to
/// work under a reverse proxy's prefix.
void redirect_trailing_slash(http::Router& router, const std::string& route) {
  const auto redirect = [route](const http::ExchangePtr& exchange) {
    exchange->reply({302, {{"Location", ".." + route}}});
  };
  router.add("GET", route + "/", redirect, http::Access::open);
}

}  // namespace

void add_app_routes(http::Router& router) {
  for (const web::Asset& asset : web::assets()) {
    const bool open = std::ranges::count(sign_in_files, asset.name) > 0;
    router.add(
        "GET", route_of(asset.name), [&asset](const http::ExchangePtr& exchange) { send_asset(*exchange, asset); },
        open ? http::Access::open : http::Access::signed_in);
    if (asset.name.ends_with(".html") && route_of(asset.name) != "/")
      redirect_trailing_slash(router, route_of(asset.name));
  }
}

}  // namespace pagewarm::serve
