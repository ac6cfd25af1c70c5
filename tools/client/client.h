#pragma once

#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "base/descriptor.h"
#include "base/result.h"
#include "base/time.h"
#include "daemon/api/status.h"
#include "tools/client/target.h"

namespace pagewarm::client {

struct Call {
  std::string method = "GET";
  std::string route;                 ///< Percent-encoded, with any query: "/api/profiler/samples?cursor=3".
  std::string json;                  ///< The body.
  std::vector<std::string> headers;  ///< Each as "Name: value".
  Duration timeout = 30s;            ///< For the whole call. Zero is none.
  /// Is given a successful reply's body as it comes, which is then not kept. False ends the call, with no error.
  std::function<bool(std::string_view)> on_body;
  /// Asked at least once a second. True ends the call, with no error.
  std::function<bool()> cancelled;
};

/// Blocking calls to a daemon, over one kept connection. Proxies named in the environment are never used.
/// One thread at a time. Open every client before starting threads: old versions of libcurl need that.
class Client {
 public:
  /// Checks the target, and does not connect yet.
  static Result<Client> open(const Target& target);

  /// The reply's body. Any status but 2xx is an error, with the daemon's message and the matching fault.
  Result<std::string> call(const Call& call);

  Result<std::string> get(std::string route);
  Result<std::string> post(std::string route, std::string json = "{}");
  Result<std::string> put(std::string route, std::string json);

  /// Also stores the reply as it came, if given somewhere to.
  Result<api::Status> status(std::string* json = nullptr);

  /// The daemon's URL or socket, for messages.
  [[nodiscard]] const std::string& address() const { return address_; }

 private:
  Client();
  Result<> aim_at_socket(const std::string& data);
  Result<> aim_at_url(const Target& target);
  [[nodiscard]] Error transport_error(int curl_code, std::string_view detail) const;

  std::unique_ptr<void, void (*)(void*)> curl_;
  std::string base_url_, address_, user_;
  bool local_ = false;
  Descriptor data_folder_;
};

/// Whether the error is that no daemon is there, as opposed to one that refuses or fails.
[[nodiscard]] bool not_running(const Error& error);

}  // namespace pagewarm::client
