#pragma once

#include <span>

#include "readahead/naming/label.h"

namespace pagewarm::naming {

/// Forgets a season or volume after a chapter's number, unless the other names show that this is how they are written.
/// Most often it is a revision, or part of a subtitle.
void drop_unlikely_holders(std::span<Label> labels);

/// Sets each holder's `place`, within each run. While chapter numbers run on, one that names no volume goes between its
/// neighbours; where they start again in each volume, it is taken for the newest. Seasons go likewise.
void place_holders(std::span<Label> labels);

}  // namespace pagewarm::naming
