#pragma once

#include <cstddef>
#include <memory>
#include <vector>

#include "base/descriptor.h"

namespace pagewarm::serve {

/// A worker splices a file into a pipe, and the loop splices the pipe to the socket. No byte is copied, the loop never
/// touches the file, and a stuck worker never holds the socket.
struct Pipe {
  static constexpr std::size_t capacity = 1 << 20;

  Descriptor out, in;
  bool is_empty = true;
};

/// Lends pipes. Loop thread only.
class Pipes {
 public:
  /// Null when all are out, or the kernel gives no more.
  [[nodiscard]] std::shared_ptr<Pipe> borrow();

 private:
  /// An unprivileged user's pipes may hold 64 MiB together.
  static constexpr std::size_t most = 48;

  std::vector<std::unique_ptr<Pipe>> idle_;
  std::size_t lent_ = 0;
};

}  // namespace pagewarm::serve
