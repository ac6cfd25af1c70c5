#pragma once

#include <openssl/types.h>

#include <filesystem>
#include <memory>
#include <mutex>
#include <nlohmann/json.hpp>
#include <string>
#include <string_view>
#include <thread>
#include <vector>

#include "tests/support/socket.h"

namespace pagewarm::servers {

/// A media server on loopback, which replays replies. Any thread.
///
/// A pattern is words that a request must all hold, the first of them a route. One that ends in "?" is a route with any
/// query. The last pattern given that matches is answered, and without one the answer is 404.
class FakeServer {
 public:
  /// With `certificate`, it speaks TLS as "localhost", and writes its self-signed certificate to that file.
  explicit FakeServer(const std::filesystem::path& certificate = {});
  ~FakeServer();

  [[nodiscard]] std::uint16_t port() const { return listener_.port(); }
  [[nodiscard]] std::string url() const { return listener_.url(); }

  /// Adds the patterns and replies of replies/NAME.json.
  void replay(std::string_view name);
  void answer(std::string pattern, const nlohmann::json& reply) { answer(std::move(pattern), 200, reply.dump()); }
  /// An empty pattern matches everything. `headers` are whole lines.
  void answer(std::string pattern, int status, const std::string& body = "", const std::string& headers = "");
  /// Takes back the last `answer`.
  void recover();

  /// Those that match, each whole.
  [[nodiscard]] std::vector<std::string> requests(std::string_view pattern = "") const;

 private:
  void serve(const support::Socket& socket);
  std::string reply_to(const std::string& request);

  support::Listener listener_;
  std::shared_ptr<SSL_CTX> tls_;
  mutable std::mutex mutex_;
  std::vector<std::pair<std::string, std::string>> replies_;
  std::vector<std::string> requests_;
  std::jthread thread_;
};

/// The patterns and replies of replies/NAME.json.
[[nodiscard]] nlohmann::json recorded(std::string_view name);

}  // namespace pagewarm::servers
