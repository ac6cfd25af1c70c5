#pragma once

#include "readahead/plan/order/token.h"

namespace pagewarm::plan::order {

/// Gives known words their meaning. A phrase, such as "side story" or "番外編", becomes one token.
void recognise_words(Tokens& tokens);

}  // namespace pagewarm::plan::order
