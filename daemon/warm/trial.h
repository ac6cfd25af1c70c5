#pragma once

#include <optional>

#include "readahead/storage/storage.h"

namespace pagewarm::warm {

/// Whom warming helps on a mount.
enum class Helps {
  everyone,
  own_readers,  ///< Opening a file drops its cache, so only pages sent from the descriptor that warmed them are quick.
  nobody,
};

/// Finds out by timing, for mounts whose options do not tell: reads a little of a cold file, again, and again after
/// reopening it. A cache in any layer counts, the NAS's own too. Nothing if the file was too quick to tell, or if
/// someone else has it open. Blocks.
[[nodiscard]] std::optional<Helps> try_warming(storage::Storage& storage, const storage::Path& path);

}  // namespace pagewarm::warm
