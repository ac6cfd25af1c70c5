#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string_view>

#include "base/time.h"

// Measure points, one line each, from any thread:
//
//   const trace::Scope measured{trace::Category::scan, "full"};           // until the end of the block
//   const trace::Interval interval{trace::Category::warm, "read"};        // until interval.end(bytes), anywhere
//   trace::count(trace::Category::warm, "wasted", pages, bytes);          // an event
//
// Unless something is recording, they read no clock and allocate nothing. docs/live-diagnostics.md lists them.
namespace pagewarm::trace {

enum class Category : std::uint8_t { request, warm, scan, archive, database, proxy, watch, storage, user };

inline constexpr std::array category_names{"request", "warm",  "scan",    "archive", "database",
                                           "proxy",   "watch", "storage", "user"};

[[nodiscard]] constexpr const char* name_of(Category category) {
  return category_names[static_cast<std::size_t>(category)];
}

/// A measure point's name. Only a literal makes one, so no path or user can reach a profile.
class Name {
 public:
  consteval Name(const char* literal) : text_(literal) {
    for (const char c : std::string_view(literal)) hash_ = hash_ * 1'000'003 + static_cast<unsigned char>(c);
  }

  [[nodiscard]] constexpr const char* text() const { return text_; }
  /// The same for the same text, wherever the linker puts it.
  [[nodiscard]] constexpr std::uint64_t hash() const { return hash_; }

 private:
  const char* text_;
  std::uint64_t hash_ = 0;
};

struct Point {
  Category category = Category::request;
  Name name = "";
};

class Recorder;

/// What points do from now on, in the whole process: fire USDT probes (as at the start), record, both or neither.
/// A point that is under way may still use the previous recorder, so keep that alive.
void direct_points(bool signposts, Recorder* recorder);

/// An interval that ends later, or on another thread. A plain value: copy it into a callback. If it is never ended,
/// nothing is recorded.
class Interval {
 public:
  Interval(Category category, Name name);
  void end(std::uint64_t bytes = 0) const;

 private:
  Point point_;
  std::uintptr_t id_ = 0;  ///< Pairs the two signposts.
  TimePoint began_;        ///< Zero if nothing was recording.
};

/// An interval that ends with its block.
class Scope {
 public:
  Scope(Category category, Name name) : interval_(category, name) {}
  Scope(const Scope&) = delete;
  ~Scope() { interval_.end(bytes_); }

  void add_bytes(std::uint64_t bytes) { bytes_ += bytes; }

 private:
  Interval interval_;
  std::uint64_t bytes_ = 0;
};

/// An event, which has no duration.
void count(Category category, Name name, std::uint64_t times = 1, std::uint64_t bytes = 0);

/// An interval that has just ended, and that the caller had to time anyway.
void timed(Category category, Name name, Duration took, std::uint64_t bytes = 0);

/// A rare moment to find one's way by, such as a chapter being opened. Marks have their own ring.
void mark(Category category, Name name);

}  // namespace pagewarm::trace
