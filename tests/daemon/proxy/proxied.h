#pragma once

#include <gmock/gmock.h>

#include <optional>
#include <string>

#include "daemon/proxy/proxy.h"
#include "tests/daemon/http/running_server.h"
#include "tests/support/http_client.h"

namespace pagewarm::proxy {

/// A proxy, with the test playing both its client and its service.
class Proxied : public testing::Test {
 protected:
  Proxied() { start(service.port()); }

  /// Each call makes another proxy, and points the client at it.
  http::Site start(std::uint16_t service_port, Duration timeout = 60s, std::size_t max_requests = 2048) {
    return start({.upstream = {"127.0.0.1", service_port}, .timeout = timeout, .max_requests = max_requests});
  }

  http::Site start(Proxy::Options options) {
    options.client_events = http::says("events");
    http::Site site;
    server.on_loop([&](auto& parts) {
      const auto proxy = std::make_shared<Proxy>(parts.loop, parts.server, tracer, options);
      parts.kept.push_back(proxy);
      site = proxy->site();
    });
    port = server.serve(site);
    client.emplace(port);
    return site;
  }

  /// Sends a request, and returns what the service gets of it on a new connection, through `end` at least.
  std::string forward(const support::Request& request, std::string_view end = "\r\n\r\n") {
    client->send(request);
    return link.emplace(service.accept()).receive_through(end);
  }

  /// What the client gets when the service sends `reply` and closes.
  support::Reply answer(const support::Request& request, const std::string& reply) {
    client.emplace(port);
    forward(request);
    link->send(reply);
    link->finish_sending();
    support::Reply got = client->receive(request.method == "HEAD");
    link->receive_all();  // The proxy has let go of it, so the next request takes a new one.
    return got;
  }

  trace::Tracer tracer;
  support::Listener service;
  http::RunningServer server;
  std::uint16_t port = 0;
  std::optional<support::HttpClient> client;
  std::optional<support::Socket> link;
};

inline std::string reply_of(const std::string& body, const std::string& headers = "", int status = 200) {
  return "HTTP/1.1 " + std::to_string(status) + " X\r\n" + headers + "Content-Length: " + std::to_string(body.size()) +
         "\r\n\r\n" + body;
}

}  // namespace pagewarm::proxy
