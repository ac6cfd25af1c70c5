#pragma once

#include "daemon/api/status.h"
#include "readahead/engine/engine.h"

namespace pagewarm::warm {

/// Fills in the readers, read-ahead, the deck, and what the engine knows of each mount that `status` has.
void describe(const engine::Engine& engine, const engine::Limits& limits, api::Status& status);

}  // namespace pagewarm::warm
