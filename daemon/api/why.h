#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "daemon/api/status.h"
#include "trace/verdict/setup.h"

// What `GET /api/why` answers. In JSON, names are camelCase and an empty optional is null.
namespace pagewarm::api {

/// Ten seconds in which something was read. Times are milliseconds.
struct Interval {
  std::int64_t t = 0;                        ///< Its start, since the epoch.
  std::optional<double> page_p50, page_p95;  ///< Of the pages that arrived.
  std::uint64_t hits = 0, misses = 0;
};

struct WakeUp {
  std::int64_t t = 0;
  double ms = 0;
  std::string by, path;
  bool hidden = false;
};

/// Milliseconds since the epoch.
struct Period {
  std::int64_t from = 0, to = 0;
};

struct Why {
  std::string cause, confidence, headline, summary;
  std::string mood;            ///< "well", "mixed" or "unwell".
  std::optional<Period> over;  ///< The trouble, if it has ended.
  std::string basis;           ///< "loads", or "probes" where only reads of the storage were timed.
  std::vector<std::string> evidence, advice;
  std::uint64_t failed = 0;
  std::vector<WakeUp> wake_ups;
  std::int64_t now = 0;
  std::vector<Interval> intervals;
};

[[nodiscard]] std::string to_json(const Why& why);

[[nodiscard]] verdict::Setup setup_in(const Status& status);

}  // namespace pagewarm::api
