#pragma once

#include <functional>
#include <string_view>
#include <vector>

#include "base/time.h"
#include "tests/soak/stage.h"

namespace pagewarm::soak {

struct Mishap {
  std::string_view name;
  /// Causes it, lets it last for about that long, and takes the cause away.
  std::function<void(Stage&, Duration)> befall;
};

/// Every kind but `kill -9`, after which nothing could have leaked.
[[nodiscard]] std::vector<Mishap> all_mishaps();

/// Waits until the daemon serves, saves, traces and answers on its socket.
[[nodiscard]] bool recovers(Stage& stage);

}  // namespace pagewarm::soak
