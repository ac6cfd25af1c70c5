#pragma once

#include <string>

#include "base/descriptor.h"

// Lookups that follow no link. Each takes an absolute path.
namespace pagewarm::storage {

/// Empty, with errno set, if it fails: ELOOP for a link on the way, and ENOSYS before Linux 5.6. Blocks.
[[nodiscard]] Descriptor open_without_links(const std::string& location, int flags);

/// "/proc/self/fd/N", which opens the very file that `fd` is on.
[[nodiscard]] std::string handle_of(const Descriptor& fd);

struct Lookup {
  Descriptor pin;        ///< O_PATH. Empty unless something was found.
  bool is_known = true;  ///< False if the kernel would have had to ask the storage.
  bool met_link = false;
};

/// A link on the way counts as nothing found. Blocks.
[[nodiscard]] Lookup look_up(const std::string& location);
/// The same from the kernel's memory alone, so it wakes no disk. Before Linux 5.12 nothing is known.
[[nodiscard]] Lookup look_up_cached(const std::string& location);

/// If the kernel remembers what `location` leads to, or that it leads nowhere, marks that as just used, so that other
/// names are reclaimed first. For local file systems only: on others it can reach the server.
void keep_lookup(const std::string& location);

}  // namespace pagewarm::storage
