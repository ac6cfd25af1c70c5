#pragma once

#include <cstdint>

// The child's side of `CacheHelper`, and what the two say to each other.
namespace pagewarm::storage::helper {

/// A request is its operation and arguments, and gets one reply.
enum Operation : std::uint64_t {
  map,      ///< With a file: a key, its size, then each sentinel's offset. The reply is empty.
  inspect,  ///< For each file: its key, whether to find what is cached, a count, and that many `2 * sentinel +
            ///< believed`. For each, the reply has whether it knows what is cached, a count, and that many sets of
            ///< `Flag`.
  hold,     ///< With a file and a socket: an offset, a length, and whether it has to be cached. The reply is an errno,
            ///< and the offset that it got to.
};
enum Flag : std::uint64_t { resident = 1, was_mapped = 2, referenced = 4, mapped = 8 };

/// Answers requests until the other end closes.
[[noreturn]] void serve(int socket);

}  // namespace pagewarm::storage::helper
