#pragma once

#include <cstddef>
#include <vector>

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

}  // namespace pagewarm::trace
