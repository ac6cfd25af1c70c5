#pragma once

#include <string>

#include "readahead/storage/mount.h"
#include "readahead/storage/path.h"
#include "tools/cli/doctor/finding.h"

namespace pagewarm::cli::doctor {

/// Times `file`, which lies below `folder` on `mount`, cold and warm, and finds whether its cache survives another open
/// and the last close, and eviction once it is held. Blocks.
void check_caching(const std::string& folder, const storage::Path& file, const storage::Mount& mount, const Say& say);

[[nodiscard]] Finding hold_finding(const storage::Mount& mount, bool holds);

/// The kernel does not tell `who` what is cached on that mount.
[[nodiscard]] Finding blind_finding(std::string_view point, std::string_view type, std::string_view who);

}  // namespace pagewarm::cli::doctor
