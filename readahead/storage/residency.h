#pragma once

#include <sys/stat.h>

#include "readahead/storage/mount.h"
#include "readahead/storage/storage.h"

namespace pagewarm::storage {

/// Whether all of `extent`, which is within the file and not empty, is in the page cache. Reads nothing.
[[nodiscard]] Residency residency_of(int fd, Extent extent, const Mount& mount, uid_t owner);

}  // namespace pagewarm::storage
