#pragma once

#include <algorithm>
#include <nlohmann/json.hpp>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "tests/support/daemon.h"

// Apart from daemon.h, so that only the tests that read JSON pay for compiling its library.
namespace pagewarm::support {

using Json = nlohmann::json;

[[nodiscard]] inline Json json_of(const Reply& reply) { return Json::parse(reply.body); }

/// The trace's events of one kind so far.
[[nodiscard]] inline std::vector<Json> events(const Daemon& daemon, std::string_view kind) {
  std::vector<Json> parsed;
  for (const std::string& line : daemon.trace_lines(kind)) parsed.push_back(Json::parse(line));
  return parsed;
}

/// Waits for an event of this kind that has these fields, such as `{{"path", "/files/A/1/001.jpg"}}`.
inline Json await_event(const Daemon& daemon, std::string_view kind, const Json::object_t& fields = {}) {
  Json found;
  const auto fits = [&](const Json& event) {
    for (const auto& [name, value] : fields) {
      if (!event.contains(name) || event[name] != value) return false;
    }
    found = event;
    return true;
  };
  if (!eventually([&] { return std::ranges::any_of(events(daemon, kind), fits); })) {
    throw std::runtime_error("no " + std::string(kind) + " event with " + Json(fields).dump());
  }
  return found;
}

}  // namespace pagewarm::support
