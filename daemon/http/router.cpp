#include "daemon/http/router.h"

#include <fmt/ranges.h>

#include <set>

namespace pagewarm::http {
namespace {

void refuse_large_body(Exchange& exchange) {
  exchange.reply_error(413,
                       fmt::format("the request's body is over the limit of {} KiB", Router::max_body_bytes >> 10));
}

void collect_body(const ExchangePtr& exchange, const Handler& then) {
  exchange->read([exchange, &then](std::string_view piece, bool last) {
    std::string& body = exchange->request().body;
    if (body.size() + piece.size() > Router::max_body_bytes) return refuse_large_body(*exchange);
    body += piece;
    if (!last) return collect_body(exchange, then);
    then(exchange);
  });
}

Handler with_whole_body(Handler handler) {
  return [handler = std::move(handler)](const ExchangePtr& exchange) {
    const auto length = exchange->request().body_length;
    if (length == 0U) return handler(exchange);
    if (length > Router::max_body_bytes) return refuse_large_body(*exchange);
    collect_body(exchange, handler);
  };
}

}  // namespace

Router::Router() : unrouted_([this](const ExchangePtr& exchange) { answer_unrouted(exchange); }) {}

void Router::add(std::string method, std::string path, Handler handler, Access access) {
  routes_.push_back({std::move(method), std::move(path), false, access, with_whole_body(std::move(handler))});
}

void Router::add_prefix(std::string method, std::string prefix, Handler handler, Access access) {
  routes_.push_back({std::move(method), std::move(prefix), true, access, with_whole_body(std::move(handler))});
}

bool Router::Route::covers(std::string_view request_path) const {
  return is_prefix ? request_path.starts_with(path) : request_path == path;
}

const Router::Route* Router::find(const Request& request) const {
  const std::string_view method = request.method == "HEAD" ? std::string_view{"GET"} : request.method;
  const Route* best = nullptr;
  for (const Route& route : routes_) {
    if (!route.covers(request.path) || route.method != method) continue;
    if (!route.is_prefix) return &route;
    if (best == nullptr || route.path.size() > best->path.size()) best = &route;
  }
  return best;
}

void Router::dispatch(const ExchangePtr& exchange) const {
  Request& request = exchange->request();
  const Route* route = find(request);
  if (route != nullptr) request.route = route->path;
  const Handler& handler = route != nullptr ? route->handler : unrouted_;
  if (request.trusted || !gate_) return handler(exchange);
  gate_(exchange, route != nullptr ? route->access : Access::signed_in, handler);
}

void Router::answer_unrouted(const ExchangePtr& exchange) const {
  const Request& request = exchange->request();
  std::set<std::string_view> methods;
  for (const Route& route : routes_) {
    if (route.covers(request.path)) methods.insert(route.method);
  }
  if (methods.empty() && otherwise_) return otherwise_(exchange);
  if (methods.empty()) return exchange->reply_error(404, "there is nothing at " + request.path);
  if (methods.contains("GET")) methods.insert("HEAD");
  const std::string allowed = fmt::format("{}", fmt::join(methods, ", "));
  exchange->reply_error(405, fmt::format("{} takes {}, not {}", request.path, allowed, request.method),
                        {{"Allow", allowed}});
}

}  // namespace pagewarm::http
