#pragma once

#include <span>

#include "readahead/naming/label.h"

namespace pagewarm::naming {

/// Forgets a season or volume after a chapter's number, unless the other names show that this is how they are written.
/// Most often it is a revision, or part of a subtitle.
void drop_unlikely_levels(std::span<Label> labels);

/// Sets each level's `place`, within each sequence. While chapter numbers run on, one that names no volume goes between
/// its neighbours; where they start again in each volume, it is taken for the newest. Seasons go likewise.
void place_levels(std::span<Label> labels);

/// Sets each label's `sequence`. Titles that continue one numbering share a sequence, as when a series is renamed.
/// Titles that use the same numbers, such as a spin-off's, keep their own. In a folder of different series every name
/// is its own run, which leaves them in alphabetical order.
void assign_sequences(std::span<Label> labels);

}  // namespace pagewarm::naming
