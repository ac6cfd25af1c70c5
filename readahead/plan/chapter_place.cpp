#include "readahead/plan/chapter_place.h"

#include <algorithm>
#include <charconv>

#include "readahead/naming/layout.h"

namespace pagewarm::plan {
namespace {

std::string_view folder_above(std::string_view path) {
  const std::size_t slash = path.rfind('/');
  return path.substr(0, slash == std::string_view::npos ? 0 : slash);
}

}  // namespace

ChapterPlace::ChapterPlace(std::string_view path) {
  std::string_view series = folder_above(path);
  while (!series.empty() && naming::is_volume_name(series.substr(series.rfind('/') + 1))) series = folder_above(series);
  series_ = series;

  const std::string_view rest = path.substr(series.size());
  for (std::size_t at = 0; (at = rest.find_first_of("0123456789", at)) != std::string_view::npos;) {
    const char* end = rest.data() + rest.size();
    at = std::from_chars(&rest[at], end, numbers_.emplace_back(), std::chars_format::fixed).ptr - rest.data();
  }
}

bool ChapterPlace::comes_just_before(const ChapterPlace& other) const {
  const auto [mine, theirs] = std::ranges::mismatch(numbers_, other.numbers_);
  if (mine == numbers_.end() || theirs == other.numbers_.end()) return false;
  return *mine < *theirs && *theirs - *mine <= 1 && series_ == other.series_;
}

}  // namespace pagewarm::plan
