#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "readahead/storage/storage.h"

namespace pagewarm::library {

/// As much of a folder's listing as tells what kind of folder it is.
struct Census {
  std::uint32_t pages = 0;  ///< Images; none if all are named as artwork.
  std::uint32_t chapter_files = 0;
  std::vector<std::string> folders;
};

[[nodiscard]] Census census_of(const std::vector<storage::Entry>& entries);

/// Whether `folder` holds pages, with no chapter beside them or below. Only a folder with both images and subfolders
/// costs any call, and then usually one.
Result<bool> is_chapter_folder(storage::Storage& storage, const storage::Path& folder, const Census& census);

/// Whether an error says that a folder is gone or closed to this user, so that the rest can go on without it.
[[nodiscard]] bool is_out_of_reach(const Error& error);

}  // namespace pagewarm::library
