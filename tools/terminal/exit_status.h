#pragma once

#include <string_view>

#include "base/result.h"

namespace pagewarm::terminal {

inline constexpr int exit_done = 0;
inline constexpr int exit_failed = 1;
inline constexpr int exit_wrong_call = 2;

/// What `main` returns. An error's message, unless empty, goes to stderr after the program's name, and
/// `Fault::invalid` counts as a wrong call. Results that did not reach stdout are a failure too.
[[nodiscard]] int exit_status(std::string_view program, const Result<>& result);

}  // namespace pagewarm::terminal
