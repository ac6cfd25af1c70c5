#include "tools/report/analysis/names.h"

#include <algorithm>
#include <array>
#include <functional>

#include "base/escape.h"
#include "base/text.h"
#include "trace/address.h"

namespace pagewarm::report {
namespace {

using trace::without_query;

constexpr std::size_t max_route_bytes = 200;

/// Routes that end in a path of the library.
constexpr std::array<std::string_view, 4> library_routes{"/files/", "/api/list/", "/api/progress/", "/api/saved/"};

bool is_decimal(char c) { return c >= '0' && c <= '9'; }

/// A number, or a long word with a digit in it: UUIDs, hashes and the like. "v1" and "oauth2" are names.
bool is_id(std::string_view word) {
  if (word.empty()) return false;
  return std::ranges::all_of(word, is_decimal) || (word.size() >= 8 && std::ranges::any_of(word, is_decimal));
}

}  // namespace

PathHash hash_of_path(std::string_view path) {
  if (path.starts_with("http")) path.remove_prefix(std::min(path.find('/', sizeof "https:/"), path.size()));
  if (path.find('%') != std::string_view::npos) {
    // Twice, because the server's path is decoded already, and may still look encoded.
    const std::string once = url_decoded(path).value_or(std::string(path));
    return static_cast<PathHash>(std::hash<std::string_view>{}(without_query(url_decoded(once).value_or(once))));
  }
  return static_cast<PathHash>(std::hash<std::string_view>{}(without_query(path)));
}

std::string route_of(std::string_view path) {
  for (const std::string_view route : library_routes) {
    if (path.starts_with(route)) return std::string(route) + "*";
  }
  std::string route;
  for (const std::string_view segment : pagewarm::split(without_query(path).substr(0, 4 * max_route_bytes), '/')) {
    const std::string_view stem = segment.substr(0, segment.find('.'));
    if (is_id(stem)) route += ":id";
    route += is_id(stem) ? segment.substr(stem.size()) : segment;
    route += '/';
  }
  route.resize(std::min(route.size() - 1, max_route_bytes));
  return route;
}

bool names_a_whole_chapter(std::string_view path) {
  constexpr std::array<std::string_view, 9> extensions{"cbz", "zip", "cbr", "rar", "cb7", "7z", "cbt", "pdf", "epub"};
  const std::string_view extension = path.substr(path.rfind('.') + 1);
  return std::ranges::any_of(extensions, [&](std::string_view known) { return equal_ignoring_case(known, extension); });
}

}  // namespace pagewarm::report
