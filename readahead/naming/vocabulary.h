#pragma once

#include "readahead/naming/token.h"

namespace pagewarm::naming {

/// Gives known words their meaning. A phrase, such as "side story" or "番外編", becomes one token.
void recognise_words(Tokens& tokens);

/// The month that a word starts like, in some language; for a time of year, the month that starts it. Zero for none.
[[nodiscard]] unsigned month_like(std::string_view word);

}  // namespace pagewarm::naming
