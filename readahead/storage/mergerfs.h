#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "readahead/storage/mount.h"

// What mergerfs says of itself, in extended attributes. With its option `xattr=nosys` it says nothing. Its paths are
// those of the host. Calls block, but for `control_file`.
namespace pagewarm::storage::mergerfs {

/// The file that holds its settings. It is at the union's top, so a bind mount of a subfolder has none.
[[nodiscard]] std::optional<std::string> control_file(const Mount& mount, const std::vector<Mount>& all);

/// Such as "dropcacheonclose". Empty if it does not say. Touches no disk.
[[nodiscard]] std::string setting(const std::string& control_file, std::string_view name);

/// All of them, in its order. Touches no disk.
[[nodiscard]] std::vector<std::string> branches(const std::string& control_file);

/// Those that have `location`, in its order. It looks on every disk.
[[nodiscard]] std::vector<std::string> branches_with(const std::string& location);

/// The one that it chooses for `location`. Empty if it does not say.
[[nodiscard]] std::string branch_of(const std::string& location);

}  // namespace pagewarm::storage::mergerfs
