#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "trace/verdict/analysis.h"
#include "trace/verdict/blame.h"

namespace pagewarm::verdict {

struct CauseShare {
  Cause cause = Cause::none;
  double share = 0;  ///< Of the slow time, from 0 to 1.
};

struct OriginVerdict {
  std::string name;
  Cause cause = Cause::none;
  std::uint64_t slow = 0, loads = 0;
};

/// Green, neither, or red.
enum class Mood { well, mixed, unwell };

[[nodiscard]] constexpr std::string_view name_of(Mood mood) {
  return mood == Mood::well ? "well" : mood == Mood::mixed ? "mixed" : "unwell";
}

/// What is slow, how we know, and what to change. Its sentences are safe to print on a terminal.
struct Verdict {
  Cause cause = Cause::insufficient_data;
  std::optional<Phase> phase;
  double share = 0;
  std::optional<CauseShare> second;
  std::uint64_t slow = 0, loads = 0;  ///< Page loads, on all machines.
  std::uint64_t failed = 0;           ///< Loads and proxied requests that ended in a server error.
  std::string_view confidence;        ///< "high", "medium" or "low".
  bool from_samples = false;          ///< Probes and read-ahead stood in for loads.
  bool is_hidden = false;             ///< The storage is slow, but read-ahead hides it.
  std::optional<Spell> over;          ///< The trouble, if it has ended.
  std::string_view headline;
  std::string summary;
  std::vector<std::string> evidence, advice;
  std::vector<OriginVerdict> origins;  ///< Empty unless there are several.

  [[nodiscard]] std::string_view basis() const { return from_samples ? "probes" : "loads"; }
  [[nodiscard]] Mood mood() const;
};

[[nodiscard]] Verdict verdict_on(const Analysis& analysis);

/// Who woke the disks: "a reader", "another program", "read-ahead" or "a probe".
[[nodiscard]] std::string_view woken_by(const WakeUp& wake_up);

/// The origin's machine and source, as far as they tell it from the others in `analysis`.
[[nodiscard]] std::string name_of(const Origin& origin, const Analysis& analysis);

}  // namespace pagewarm::verdict
