#pragma once

#include <string>

#include "readahead/library/library.h"
#include "readahead/storage/system_storage.h"
#include "tools/bench/catalogue.h"

namespace pagewarm::bench {

/// A library on this machine. Of an archive it reads only the directory.
class FolderCatalogue final : public Catalogue {
 public:
  explicit FolderCatalogue(const std::string& folder);

  Result<Place> list(const std::string& key) override;
  Result<std::optional<std::string>> next_after(const std::string& key) override;

 private:
  [[nodiscard]] Chapter pages_of(const formats::Chapter& chapter) const;
  Result<Place> parts_of(const storage::Path& folder);

  std::string folder_;
  storage::SystemStorage storage_;
  library::Library library_;
};

}  // namespace pagewarm::bench
