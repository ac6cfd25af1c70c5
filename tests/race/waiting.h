#pragma once

#include <functional>
#include <string_view>

#include "base/time.h"

// Whatever takes long comes through here. After Ctrl-C these throw, and the destructors on the way out remove the
// processes, mounts, cgroups and files.
namespace pagewarm::race {

void stop_if_interrupted();

void rest(Duration duration);

/// Looks often enough to time the wait to within 1 ms or 2%. Throws after five minutes, naming what it waited for.
void wait_for(std::string_view what, const std::function<bool()>& condition);

/// Runs `count` jobs at once. They begin 1.5 s apart, so that no start competes with another for the processor.
void side_by_side(std::size_t count, const std::function<void(std::size_t)>& job);

}  // namespace pagewarm::race
