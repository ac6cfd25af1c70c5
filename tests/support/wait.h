#pragma once

#include <functional>

#include "base/time.h"

namespace pagewarm::support {

/// How long anything may take before a test gives up. Only a failing test waits it out, so it suits a loaded machine.
inline constexpr Duration patience = 30s;

/// Polls until the condition holds: `ASSERT_TRUE(eventually([&] { return ...; }))`.
[[nodiscard]] bool eventually(const std::function<bool()>& condition, Duration limit = patience);

}  // namespace pagewarm::support
