#pragma once

#include <optional>
#include <string>
#include <vector>

#include "daemon/api/status.h"
#include "readahead/storage/memory_room.h"
#include "tools/cli/doctor/finding.h"

// What surrounds the library: the daemon, DATA, and this machine's limits.
namespace pagewarm::cli::doctor {

/// What a running daemon has to say of itself, its watches included.
void check_daemon(const api::Status& status, const std::string& address, const Say& say);

/// A daemon that runs has shown that it can write there, whoever it runs as. Blocks.
[[nodiscard]] Finding data_finding(const std::string& data, const std::vector<std::string>& library, bool daemon_runs);

/// Counts the library's folders for a few seconds at most. Blocks.
[[nodiscard]] Finding watches_finding(const std::vector<std::string>& library);

/// Starts the pagewarm-rehearse that is beside this program. Blocks.
[[nodiscard]] Finding rehearsal_finding();

/// `budget_bytes` is a running daemon's.
[[nodiscard]] Finding memory_finding(const storage::MemoryRoom& room, std::optional<std::uint64_t> budget_bytes);

}  // namespace pagewarm::cli::doctor
