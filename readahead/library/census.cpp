#include "readahead/library/census.h"

#include <cerrno>

#include "readahead/naming/file_names.h"

namespace pagewarm::library {

Census census_of(const std::vector<storage::Entry>& entries) {
  Census census;
  bool only_artwork = true;
  for (const storage::Entry& entry : entries) {
    if (entry.type == storage::Type::folder) census.folders.push_back(entry.name);
    if (entry.type != storage::Type::file) continue;
    if (naming::is_page_name(entry.name)) {
      ++census.pages;
      only_artwork = only_artwork && naming::is_artwork_name(entry.name);
    } else if (naming::is_chapter_file_name(entry.name)) {
      ++census.chapter_files;
    }
  }
  if (only_artwork) census.pages = 0;
  return census;
}

Result<bool> is_chapter_folder(storage::Storage& storage, const storage::Path& folder, const Census& census) {
  // A folder with more empty folders below it than this is a series that is still to be filled.
  constexpr std::size_t most_looks = 32;
  if (census.pages == 0 || census.chapter_files > 0) return false;

  std::vector<storage::Path> pending;
  pending.reserve(census.folders.size());
  for (const std::string& name : census.folders) pending.push_back(folder.child(name));
  for (std::size_t looks = 0; !pending.empty(); ++looks) {
    const storage::Path below = std::move(pending.back());
    pending.pop_back();
    if (looks == most_looks || storage.mount_of(below)->point != storage.mount_of(folder)->point) return false;
    const auto entries = storage.list(below);
    if (!entries && is_out_of_reach(entries.error())) continue;
    if (!entries) return fail(entries.error());
    const Census found = census_of(*entries);
    if (found.pages > 0 || found.chapter_files > 0) return false;
    for (const std::string& name : found.folders) pending.push_back(below.child(name));
  }
  return true;
}

bool is_out_of_reach(const Error& error) {
  return error.fault == Fault::missing || error.code == EACCES || error.code == EPERM;
}

}  // namespace pagewarm::library
