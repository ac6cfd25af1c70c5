#pragma once

#include <algorithm>
#include <array>
#include <compare>
#include <cstddef>
#include <cstdint>
#include <numeric>
#include <string_view>
#include <type_traits>
#include <variant>

#include "trace/phases.h"

namespace pagewarm::verdict {

/// Where a page load's time can go. The server's phases come first, then what only the browser sees.
enum class Phase {
  access,
  stat,
  open,
  first_read,
  read_rest,
  net_wait,
  upstream,
  queue,
  connect,
  ttfb,           ///< The wait for the first byte, less the server's part of it.
  download,       ///< Likewise.
  cold_upstream,  ///< Waiting for a proxied service that was reading a cold file from slow storage.
};

inline constexpr std::size_t server_phase_count = trace::phase_names.size(), phase_count = 12;

[[nodiscard]] constexpr std::string_view name_of(Phase phase) {
  constexpr std::array<std::string_view, phase_count> names{"access",   "stat",    "open",     "firstRead",
                                                            "readRest", "netWait", "upstream", "queue",
                                                            "connect",  "ttfb",    "download", "upstream"};
  return names[static_cast<std::size_t>(phase)];
}

inline constexpr std::array<Phase, phase_count> all_phases = [] {
  std::array<Phase, phase_count> phases{};
  for (std::size_t i = 0; i < phase_count; ++i) phases[i] = static_cast<Phase>(i);
  return phases;
}();

/// The phases that wait for the storage.
[[nodiscard]] constexpr bool is_storage(Phase phase) {
  return (phase >= Phase::stat && phase <= Phase::read_rest) || phase == Phase::cold_upstream;
}

/// One value for each of the first `count` phases.
template <class Value, std::size_t count = phase_count>
struct ByPhase {
  std::array<Value, count> values{};

  Value& operator[](Phase phase) { return values[static_cast<std::size_t>(phase)]; }
  const Value& operator[](Phase phase) const { return values[static_cast<std::size_t>(phase)]; }
  [[nodiscard]] Value sum() const { return std::accumulate(values.begin(), values.end(), Value{}); }
  auto operator<=>(const ByPhase&) const = default;
};

/// Milliseconds.
using ServerTimes = ByPhase<float, server_phase_count>;
using LoadTimes = ByPhase<float>;

// What correlation needs of a line: small, of fixed size, and free of pointers, so that it can be sorted on disk.

/// One machine and `src`. Nothing is correlated across two of them.
using OriginId = std::uint16_t;
using PathHash = std::uint32_t;

enum class Cache : std::uint8_t { unknown, warm, cold };

enum class Failure : std::uint8_t {
  none,
  refused,  ///< Such as a 404, which may be the client's own mistake.
  error,
};

/// Work that may have waited for the storage.
struct Read {
  enum class Kind : std::uint8_t {
    page,
    proxied_call,  ///< No image, but a load all the same if the service opened a chapter meanwhile.
    call,          ///< Any other request, kept only if it was long enough to have woken the disks.
    probe,
    batch,      ///< Read-ahead, timed by its first read.
    neighbour,  ///< Another program's read of a cold file.
  };

  ServerTimes times;
  PathHash path = 0;
  float idle_s = -1;  ///< Negative when the line does not say.
  Kind kind = Kind::page;
  Cache cache = Cache::unknown;
  Failure failure = Failure::none;
  std::uint8_t files = 0;  ///< Of a batch that is timed by its average file instead: how many it read.

  /// Whether it times the storage alone, and can stand in for a load.
  [[nodiscard]] bool is_sample() const { return kind >= Kind::probe; }
  /// Whether pagewarm made it for itself, so that nobody waited for it.
  [[nodiscard]] static bool is_own(Kind kind) { return kind == Kind::probe || kind == Kind::batch; }
  auto operator<=>(const Read&) const = default;
};

struct BrowserTiming {
  /// It is sorted this long after its time, and so after its request even if the browser's clock is a little behind.
  static constexpr std::int64_t delay_ms = 2000;

  PathHash path = 0;
  float queue = 0, connect = 0, ttfb = 0, total = 0;
  float server = -1;  ///< Negative when the line does not say.

  auto operator<=>(const BrowserTiming&) const = default;
};

struct Opened {
  bool warmed = false, archive = false;
  bool timed = false;  ///< The line says how long the program took over it.
  auto operator<=>(const Opened&) const = default;
};

struct Scanning {
  bool foreign = false;
  auto operator<=>(const Scanning&) const = default;
};

/// Sorted by when it was reported, which is up to one period after the loop was blocked.
struct Lag {
  static constexpr std::int64_t period_ms = 5000;

  float typical = 0, worst = 0;
  auto operator<=>(const Lag&) const = default;
};

/// The disks woke, and nobody was waiting.
struct HiddenWakeUp {
  PathHash path = 0;
  auto operator<=>(const HiddenWakeUp&) const = default;
};

/// What read-ahead took for each page of a batch at most, pauses and all.
struct Pace {
  float page_ms = 0;
  auto operator<=>(const Pace&) const = default;
};

/// Quick events of which only the number is known.
struct Omitted {
  std::uint32_t loads = 0, reads = 0, batches = 0;
  auto operator<=>(const Omitted&) const = default;
};

struct TraceStarted {
  auto operator<=>(const TraceStarted&) const = default;
};

struct Record {
  std::int64_t start = 0;
  float ms = 0;
  OriginId origin = 0;
  std::variant<TraceStarted, Read, BrowserTiming, Opened, Scanning, Lag, HiddenWakeUp, Pace, Omitted> what;

  [[nodiscard]] std::int64_t end() const { return start + static_cast<std::int64_t>(ms); }

  /// By origin, then time. Ties are broken by content, so that the order of lines never matters.
  bool operator<(const Record& other) const {
    if (origin != other.origin) return origin < other.origin;
    if (start != other.start) return start < other.start;
    return ms != other.ms ? ms < other.ms : what < other.what;
  }
};

static_assert(std::is_trivially_copyable_v<Record> && sizeof(Record) <= 64);

using trace::clamp_ms;

}  // namespace pagewarm::verdict
