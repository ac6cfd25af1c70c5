#pragma once

#include <span>
#include <string_view>

namespace pagewarm::web {

/// One of the browser's files, embedded at build time.
struct Asset {
  std::string_view name;  ///< Its path below daemon/web, such as "app/reader/main.js".
  std::string_view media_type;
  std::string_view etag;  ///< Quoted, as the header takes it. It changes whenever `body` does.
  std::string_view body;
};

[[nodiscard]] std::span<const Asset> assets();

/// Null if there is none of that name.
[[nodiscard]] const Asset* find_asset(std::string_view name);

}  // namespace pagewarm::web
