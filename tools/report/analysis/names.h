#pragma once

#include <string>
#include <string_view>

#include "tools/report/analysis/moment.h"

// Paths as the report groups and matches them.
namespace pagewarm::report {

/// Equal for a path and for a browser's URL of it, whether or not that is percent-encoded or has a query.
[[nodiscard]] PathHash hash_of_path(std::string_view path);

/// "/api/v1/books/0B79XX3NP97K9/pages/12?x=1" gives "/api/v1/books/:id/pages/:id", and "/api/list/A/1" gives
/// "/api/list/*". At most 200 bytes.
[[nodiscard]] std::string route_of(std::string_view path);

/// By its extension: a chapter that is one file, which a service opens once and then reads page by page.
[[nodiscard]] bool names_a_whole_chapter(std::string_view path);

}  // namespace pagewarm::report
