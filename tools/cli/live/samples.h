#pragma once

#include <cstdint>
#include <functional>
#include <string>

#include "base/result.h"
#include "daemon/api/profiler.h"
#include "tools/client/client.h"
#include "tools/terminal/style.h"

// Getting the profiler's samples and putting them in words, as every live command does, and `pagewarm tail` does alone.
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

/// Local time, to the millisecond.
[[nodiscard]] std::string time_of_day(std::int64_t epoch_ms);

/// About three digits, without a unit.
[[nodiscard]] std::string short_number(double value);

[[nodiscard]] std::string hotspot_table(const api::Hotspots& table, const terminal::Style& style);

struct TailOptions {
  client::Target target;
  double slow_ms = 0;
  bool all = false, json = false;
};

/// Runs until it is interrupted, or the daemon stops.
Result<> run_tail(const TailOptions& options);

}  // namespace pagewarm::cli::live
