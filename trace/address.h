#pragma once

#include <cstddef>
#include <string_view>

namespace pagewarm::trace {

/// A decoded path or URL without its query. A question mark is also common in titles, as in "Why Not?/1.jpg", so one
/// starts a query only before "name=", or where nothing like a folder or a file follows.
[[nodiscard]] constexpr std::string_view without_query(std::string_view address) {
  for (std::size_t mark = address.find('?'); mark != std::string_view::npos; mark = address.find('?', mark + 1)) {
    const std::string_view rest = address.substr(mark);
    if (rest.find('=') < rest.find('/') || rest.find_first_of("/.") == std::string_view::npos) {
      return address.substr(0, mark);
    }
  }
  return address;
}

}  // namespace pagewarm::trace
