#pragma once

#include <string>
#include <vector>

#include "base/time.h"
#include "tools/cli/doctor/finding.h"
#include "tools/client/client.h"

// `doctor --wait`: asks the user to open a chapter, and says what came of it.
namespace pagewarm::cli::doctor {

/// `library` may be empty: it only helps to explain a silence.
void wait_with_daemon(client::Client& daemon, const std::vector<std::string>& library, Duration limit, const Say& say);

/// Watches the library itself. Blocks on the storage, and is silent for `limit` at most while that answers.
void wait_without_daemon(const std::vector<std::string>& library, Duration limit, const Say& say);

}  // namespace pagewarm::cli::doctor
