#pragma once

#include <cstdint>
#include <initializer_list>

namespace pagewarm::support {

/// Linux 6.5, and newer than Debian 12's headers.
inline constexpr std::uint32_t cachestat_call = 451;

/// Makes these system calls fail in this thread, and in the programs that it starts.
[[nodiscard]] bool refuse_calls(std::initializer_list<std::uint32_t> calls, std::uint32_t code);

}  // namespace pagewarm::support
