#include "daemon/proxy/proxy.h"

#include "daemon/proxy/relay.h"
#include "daemon/signin/origin.h"
#include "daemon/web/assets.h"

namespace pagewarm::proxy {
namespace {

void serve_script(const http::ExchangePtr& exchange) {
  const web::Asset* script = web::find_asset("perf.js");
  if (script == nullptr) return exchange->reply_error(404, "this build has no perf.js");
  const bool is_cached = http::lists_token(exchange->request().headers, "If-None-Match", script->etag);
  http::Headers headers{{"Content-Type", std::string{script->media_type}},
                        {"ETag", std::string{script->etag}},
                        {"Cache-Control", "no-cache"},
                        {"X-Content-Type-Options", "nosniff"}};
  exchange->reply({is_cached ? 304 : 200, std::move(headers)}, std::string{script->body});
}

}  // namespace

Proxy::Proxy(loop::Loop& loop, http::Server& server, const trace::Tracer& tracer, const Options& options)
    : upstream_(new Upstream{
          {loop, server.sockets(), options.upstream, options.resolve}, {}, options.timeout, options.most_requests}) {
  const auto from_own_pages = [take = options.client_events](const http::ExchangePtr& exchange) {
    const auto allowed = signin::check_origin(exchange->request());
    if (!allowed) return exchange->reply_error(allowed.error());
    take(exchange);
  };
  router_.add("GET", "/_pagewarm/perf.js", serve_script);
  router_.add("GET", "/_pagewarm/client", from_own_pages);
  router_.add("POST", "/_pagewarm/client", from_own_pages);
  router_.otherwise([this, &tracer](const http::ExchangePtr& exchange) {
    std::make_shared<Relay>(*upstream_, exchange, tracer.on())->start();
  });
}

Proxy::~Proxy() = default;

}  // namespace pagewarm::proxy
