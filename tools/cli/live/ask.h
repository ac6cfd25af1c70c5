#pragma once

#include <functional>
#include <string>

#include "base/result.h"
#include "daemon/api/profiler.h"
#include "tools/client/client.h"

namespace pagewarm::cli::live {

/// Calls `/api/profiler/NAME`.
template <class Shape>
Result<Shape> ask(client::Client& daemon, std::string method, const std::string& name, std::string json = {}) {
  const auto reply =
      daemon.call({.method = std::move(method), .route = "/api/profiler/" + name, .json = std::move(json)});
  if (!reply) return fail(reply.error());
  Result<Shape> shape = api::Wire<Shape>::read(*reply);
  if (!shape) return fail(Fault::system, daemon.address() + " does not answer as pagewarmd does");
  return shape;
}

/// Makes the daemon record, and passes on its samples, until `cancelled` says so. The stream's ending is an error.
Result<> follow_samples(client::Client& daemon, const std::function<void(const api::Samples&)>& got,
                        const std::function<bool()>& cancelled);

}  // namespace pagewarm::cli::live
