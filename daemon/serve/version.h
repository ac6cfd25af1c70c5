#pragma once

#include <string>
#include <string_view>

#include "daemon/http/conditional.h"
#include "readahead/storage/storage.h"

namespace pagewarm::serve {

/// One version of a file or page, as HTTP's validators tell it from another.
class Version {
 public:
  Version() = default;
  /// `file` is the file itself, or the archive that holds the page.
  Version(const storage::Attributes& file, std::uint64_t size);

  [[nodiscard]] http::Selection select(const http::Request& request) const;
  /// `lookup` is how long finding it took.
  [[nodiscard]] http::Head head(std::string_view name, const http::Selection& selection, Duration lookup) const;

 private:
  std::uint64_t size_ = 0;
  std::int64_t modified_s_ = 0;
  std::string etag_;
};

}  // namespace pagewarm::serve
