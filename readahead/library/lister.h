#pragma once

#include <atomic>
#include <cstddef>
#include <functional>
#include <optional>
#include <vector>

#include "readahead/library/folders.h"
#include "readahead/library/index.h"
#include "readahead/library/library.h"

namespace pagewarm::library {

/// Gives a folder's entries their sizes and types. Each of those that the index does not know is a round trip, so they
/// are made side by side, and given up once `patience` has run out. Any thread; calls block.
class Lister {
 public:
  Lister(storage::Storage& storage, const Index& index, Duration patience)
      : storage_(storage), index_(index), patience_(patience) {}

  [[nodiscard]] std::vector<Listing::Entry> entries_of(const storage::Path& path, const Folder& folder);

 private:
  [[nodiscard]] std::optional<Listing::Type> type_without_looking(const storage::Path& folder) const;
  [[nodiscard]] Listing::Type type_by_looking(const storage::Path& folder);
  void side_by_side(std::size_t count, const std::function<void(std::size_t)>& work);

  storage::Storage& storage_;
  const Index& index_;
  const Duration patience_;
  std::atomic<std::size_t> helpers_ = 0;  ///< Threads, of all listings together.
};

}  // namespace pagewarm::library
