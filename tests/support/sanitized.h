#pragma once

#include <cstdlib>

namespace pagewarm::support {

/// The folder of the sanitized programs that this test is to start in place of its own build's, or null.
[[nodiscard]] inline const char* sanitized_programs() { return std::getenv("PAGEWARM_SANITIZED_PROGRAMS"); }

/// Whether the code under test runs under a sanitizer. One reserves terabytes of addresses and keeps freed memory, so a
/// bound on memory means nothing there.
[[nodiscard]] inline bool sanitized() {
#ifdef PAGEWARM_SANITIZED
  return true;
#else
  return sanitized_programs() != nullptr;
#endif
}

}  // namespace pagewarm::support
