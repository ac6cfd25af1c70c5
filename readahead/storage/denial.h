#pragma once

#include <string>

namespace pagewarm::storage {

/// The ids behind a "permission denied" on `location`: "running as uid 1000, gid 1000; the folder belongs to uid 0,
/// gid 0, with mode 700". NAS shares belong to odd ids, and these are what the user needs to mend it. Blocks.
[[nodiscard]] std::string explain_denial(const std::string& location);

}  // namespace pagewarm::storage
