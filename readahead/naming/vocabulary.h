#pragma once

#include "readahead/naming/token.h"

namespace pagewarm::naming {

/// Gives known words their meaning. A phrase, such as "side story" or "番外編", becomes one token.
void recognise_words(Tokens& tokens);

}  // namespace pagewarm::naming
