#pragma once

#include <cstddef>
#include <deque>
#include <functional>
#include <string>

#include "daemon/http/exchange.h"

namespace pagewarm::http {

enum class Access {
  signed_in,
  open,  ///< Needs no sign-in.
};

/// Decides whether a request may go on, before its body is read. It either replies, or calls `admit`, at once or
/// later: `admit` lasts as long as the router.
using Gate = std::function<void(const ExchangePtr&, Access, const Handler& admit)>;

/// Finds the handler for a request. An exact path beats a prefix, and a longer prefix a shorter one. GET routes also
/// answer HEAD. Anything else gets a 404 or a 405. Loop thread only.
class Router {
 public:
  static constexpr std::size_t max_body_bytes = 256 << 10;

  Router();
  Router(const Router&) = delete;

  /// The handler is called once the whole body is in the request.
  void add(std::string method, std::string path, Handler handler, Access access = Access::signed_in);
  void add_prefix(std::string method, std::string prefix, Handler handler, Access access = Access::signed_in);

  /// Takes the place of the 404. It is called before the body is read, and streams that with `Exchange::read`.
  void otherwise(Handler handler) { otherwise_ = std::move(handler); }

  /// Every request that is not trusted passes the gate, even one for which there is no route.
  void set_gate(Gate gate) { gate_ = std::move(gate); }

  void dispatch(const ExchangePtr& exchange) const;

 private:
  struct Route {
    std::string method, path;
    bool is_prefix;
    Access access;
    Handler handler;

    [[nodiscard]] bool covers(std::string_view request_path) const;
  };

  [[nodiscard]] const Route* find(const Request& request) const;
  void answer_unrouted(const ExchangePtr& exchange) const;

  std::deque<Route> routes_;
  Gate gate_;
  Handler otherwise_;
  Handler unrouted_;
};

}  // namespace pagewarm::http
