#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace pagewarm::plan {

/// Where a chapter stands, as far as its path alone tells. The library knows better, but only by asking the storage.
class ChapterPlace {
 public:
  explicit ChapterPlace(std::string_view path);

  [[nodiscard]] const std::string& series() const { return series_; }
  /// As "Chapter 4" does before "Chapter 4.5" and "Chapter 5", in the same series.
  [[nodiscard]] bool comes_just_before(const ChapterPlace& other) const;

 private:
  std::string series_;
  std::vector<double> numbers_;  ///< Those in the path below the series.
};

}  // namespace pagewarm::plan
