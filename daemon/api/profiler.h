#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/result.h"

// What `/api/profiler/…` and `/api/trace` take and answer. In JSON, names are camelCase and an empty optional is left
// out. Nothing here holds a path or a user's name; only a mark's note is free text.
namespace pagewarm::api {

enum class Mode { off, signpost, full };

[[nodiscard]] std::string_view name_of(Mode mode);
/// In any letter case.
Result<Mode> parse_mode(std::string_view name);

/// The body of `POST start`. What is not given has its default.
struct SessionOptions {
  std::int64_t interval_ms = 1000;                          ///< Between process samples.
  std::int64_t spans = 4096, markers = 256, process = 600;  ///< The rings' sizes.

  bool operator==(const SessionOptions&) const = default;
};

/// What `GET state` answers, and so does every call that changes it.
struct ProfilerState {
  std::string mode;
  bool session = false;    ///< Started, and not yet stopped.
  bool recording = false;  ///< For a session, for `full`, or for a stream that asked.
  SessionOptions options;
  std::uint64_t listeners = 0;
  std::uint64_t cursor = 0;  ///< Past every sample so far.
};

struct Sample {
  std::uint64_t seq = 0;
  std::int64_t t = 0;  ///< Its end, in milliseconds since the epoch.
  std::string kind;    ///< "span", "event", "marker" or "process".
  std::optional<std::string> category, name;
  std::optional<double> ms;
  std::optional<std::uint64_t> count, bytes;
  std::optional<std::string> note;
  std::optional<std::map<std::string, double>> values;  ///< A process sample's figures.
};

struct Samples {
  std::vector<Sample> samples;
  std::uint64_t cursor = 0, missed = 0;
};

/// Times are milliseconds, and 0 for a point that counts events.
struct Hotspot {
  std::string category, name;
  std::uint64_t count = 0;
  double p50 = 0, p95 = 0, max = 0;
  std::uint64_t bytes = 0;
};

struct Hotspots {
  std::vector<Hotspot> hotspots;
};

struct Capabilities {
  struct Lack {
    std::string name, reason;
  };

  std::vector<std::string> available;
  std::vector<Lack> unavailable;
};

struct ModeChange {
  std::string mode;
};

struct Mark {
  std::string note;
};

struct TraceSwitch {
  std::optional<bool> on;
};

/// For each struct above but `Hotspot`, which only travels inside another.
template <class Shape>
struct Wire {
  [[nodiscard]] static std::string write(const Shape& shape);
  static Result<Shape> read(std::string_view json);
};

/// One line, without the time, for a terminal or a log.
[[nodiscard]] std::string describe(const Sample& sample);

}  // namespace pagewarm::api
