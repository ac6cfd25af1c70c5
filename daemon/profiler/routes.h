#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "daemon/data/folder.h"
#include "daemon/http/router.h"
#include "daemon/profiler/stream.h"

namespace pagewarm::profiler {

// For these routes, and the monitor's.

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

/// `/api/profiler/…`. Loop thread only.
class Routes {
 public:
  Routes(loop::Loop& loop, Profiler& profiler, data::Folder& data);

  void add_to(http::Router& router);
  void end_streams() { stream_.end_all(); }

 private:
  void state(const http::ExchangePtr& exchange);
  void start(const http::ExchangePtr& exchange);
  void stop(const http::ExchangePtr& exchange);
  void reset(const http::ExchangePtr& exchange);
  void mode(const http::ExchangePtr& exchange);
  void mark(const http::ExchangePtr& exchange);
  void samples(const http::ExchangePtr& exchange);
  void hotspots(const http::ExchangePtr& exchange);
  void stream(const http::ExchangePtr& exchange);

  Profiler& profiler_;
  data::Folder& data_;
  SampleStream stream_;
  loop::WorkerPool encoder_;  ///< A full ring's JSON would show as lag in the very figures that it carries.
};

}  // namespace pagewarm::profiler
