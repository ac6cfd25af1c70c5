#pragma once

#include <memory>
#include <span>
#include <vector>

#include "daemon/servers/source.h"

namespace pagewarm::race {

/// What a sweep has read stays cached while this lives. The method itself holds nothing, but some virtual machines drop
/// idle pages within seconds, and it is to lose its pages only to the backup.
using Preloaded = std::vector<std::shared_ptr<void>>;

/// The baseline: one sweep of a preloader that runs on a timer. Of each title it reads the first 20 s, 20 s on either
/// side of the position, and the last 2 MB, where the index is. Seconds become bytes by the file's mean bitrate, and
/// are 8 MB at least.
[[nodiscard]] Preloaded preload(std::span<const servers::Entry> titles);

}  // namespace pagewarm::race
