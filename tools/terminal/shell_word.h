#pragma once

#include <string>
#include <string_view>

namespace pagewarm::terminal {

/// A name as one word of a command that the user may paste. It is safe to print, and quoted only if it has to be.
[[nodiscard]] std::string shell_word(std::string_view name);

}  // namespace pagewarm::terminal
