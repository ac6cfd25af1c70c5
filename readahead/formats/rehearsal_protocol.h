#pragma once

#include <cstdint>

// What the daemon and pagewarm-rehearse say to each other, as `Message`s. The helper begins with `ready`. It is
// given no file: while it works on a command it asks for the bytes that it needs. Times are in milliseconds.
namespace pagewarm::formats::rehearsal {

inline constexpr const char* program_name = "pagewarm-rehearse";
inline constexpr std::uint64_t max_read_bytes = 1 << 20;

enum Command : std::uint64_t {
  open,     ///< The file's size, the most to probe, then the bytes of its extension. Gives its duration.
  time_at,  ///< An offset. Gives a time.
  play,     ///< Two times. Gives the offset of the first packet at or after the first.
};

enum Reply : std::uint64_t {
  ready,
  read,    ///< An offset and a length within the file, to be answered with just those bytes.
  done,    ///< What the command gives.
  failed,  ///< The bytes of the reason.
};

}  // namespace pagewarm::formats::rehearsal
