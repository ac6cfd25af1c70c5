#pragma once

#include <cstddef>
#include <optional>
#include <string_view>

#include "daemon/http/exchange.h"

// Adding perf.js to a service's pages. In any doubt a page is left as it is.
namespace pagewarm::proxy {

inline constexpr std::string_view script_tag = R"(<script src="/_pagewarm/perf.js" async></script>)";

/// If the request is a browser's for a page, takes out what would bring a compressed reply, or a 304 for a copy that
/// lacks the script.
void ask_for_plain_page(http::Request& request);

/// Whether, going by the heads, this is a whole page in which the script could be put, and would be allowed to run.
[[nodiscard]] bool may_take_script(const http::Request& request, const http::Head& reply);

/// Keeps a changed page out of caches, so that the script goes when the trace does.
void mark_as_changed(http::Head& reply);

struct Placement {
  bool needs_more = false;            ///< More of the page would tell.
  std::optional<std::size_t> offset;  ///< Nothing if it does not start as a whole HTML document does.
};

/// Where the tag goes: at the start of the page's head. `start` is as much of the page as has arrived.
[[nodiscard]] Placement place_script(std::string_view start);

}  // namespace pagewarm::proxy
