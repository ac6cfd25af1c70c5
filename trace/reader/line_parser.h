#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <vector>

#include "trace/events.h"
#include "trace/line.h"

namespace pagewarm::trace {

/// A longer line is skipped and counted.
inline constexpr std::size_t max_line_bytes = 1 << 20;

/// Whole lines of a trace, on their way from a TraceFile to a LineParser.
struct Chunk {
  /// The parser reads up to this far past a line's end.
  static constexpr std::size_t padding = 128;

  std::vector<char> bytes;  ///< At least `size + padding` of them.
  std::size_t size = 0;
};

struct LineCounts {
  std::uint64_t read = 0;
  std::uint64_t skipped = 0;  ///< Torn, too long, or without `t` and `k`. Blank lines count as neither.
};

/// Turns lines into the events of trace/events.h, whatever program wrote them. Keys may come in any order; an unknown
/// field, or one of another type, is ignored. Damage costs only the damaged line: a whole one that a crash has left on
/// the end of a torn one, or after a run of NULs, is read. One thread at a time.
class LineParser {
 public:
  using Sink = std::function<void(const Line&)>;

  explicit LineParser(Sink sink);
  ~LineParser();

  LineCounts parse(const Chunk& chunk);

 private:
  class Implementation;
  std::unique_ptr<Implementation> implementation_;
};

}  // namespace pagewarm::trace
