#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "tools/bench/catalogue.h"

namespace pagewarm::bench {

/// The file that --urls names: a page's URL on each line, and a blank line between chapters. `#` starts a comment line.
class UrlList final : public Catalogue {
 public:
  /// Errors name the file, and the line if one is at fault.
  static Result<UrlList> read(const std::string& path);
  static Result<UrlList> parse(std::string_view text);

  Result<Place> look(const std::string& key) override;

 private:
  std::vector<Chapter> chapters_;
};

}  // namespace pagewarm::bench
