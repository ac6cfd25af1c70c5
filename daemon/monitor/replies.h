#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "daemon/api/profiler.h"
#include "daemon/http/exchange.h"
#include "daemon/loop/worker_pool.h"

namespace pagewarm::monitor {

inline constexpr std::string_view json_media_type = "application/json";

/// Replies with what `make` returns on a worker, or with a 503 if too many are waiting. `media_type` is a literal.
void reply_from(loop::WorkerPool& pool, const http::ExchangePtr& exchange, std::string_view media_type,
                std::function<std::string()> make);

template <class Shape>
void reply_with(const http::ExchangePtr& exchange, const Shape& shape) {
  exchange->reply_json(api::Wire<Shape>::write(shape));
}

/// The request's body, where an empty one is `{}`.
template <class Shape>
Result<Shape> body_as(const http::ExchangePtr& exchange) {
  const std::string& body = exchange->request().body;
  return body.empty() ? Shape{} : api::Wire<Shape>::read(body);
}

}  // namespace pagewarm::monitor
