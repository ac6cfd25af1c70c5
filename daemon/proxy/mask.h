#pragma once

#include <string>
#include <string_view>

namespace pagewarm::proxy {

/// A service's path, decoded and without its query, and with "{key}" for whatever may be a secret: OPDS feeds and Kobo
/// sync put keys in paths. In doubt it masks. Words, numbers and short ids stay, so that routes and pages can still be
/// told apart. `target` is as it was sent, since only that tells a slash inside a token from one between segments.
[[nodiscard]] std::string mask_keys(std::string_view target);

}  // namespace pagewarm::proxy
