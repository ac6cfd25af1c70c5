#pragma once

namespace pagewarm::support {

/// Whether this build, with its programs, runs under a sanitizer. One reserves terabytes of addresses and keeps freed
/// memory, so a bound on memory means nothing there.
#ifdef PAGEWARM_SANITIZED
inline constexpr bool sanitized = true;
#else
inline constexpr bool sanitized = false;
#endif

}  // namespace pagewarm::support
