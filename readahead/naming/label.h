#pragma once

#include <cstdint>
#include <span>
#include <string>

#include "readahead/naming/marks.h"
#include "readahead/naming/sort_key.h"
#include "readahead/naming/token.h"

namespace pagewarm::naming {

/// A stretch of a series, or of a volume, in reading order.
enum class Section : char { cover = 1, prologue, body, finale, epilogue, extras };

/// The season or volume that a name gives.
struct Level {
  enum class Confidence : std::uint8_t {
    leading,   ///< "Vol.2 Ch.9"
    trailing,  ///< "c009 (v02)"
    doubtful,  ///< "c09v2", "Ch.9 - Volume 2 Extras"
  };

  Number number;
  Confidence confidence = Confidence::leading;
  std::string place;  ///< What it sorts by, which a chapter without one takes from its neighbours.
};

/// What a chapter's name says. Its strings are sort keys.
struct Label {
  Section section = Section::body;
  std::string title;     ///< What comes before the numbers, without tags, years or a group's name.
  std::string edition;   ///< The year that was in it.
  std::string source;    ///< The tags and group's name that were in it.
  std::string sequence;  ///< Shared by the names that are numbered together.

  Level season, volume;
  Number subvolume;  ///< The 2 of "Vol.1 Part 2".
  Number chapter;
  Number last;  ///< The 10 of "Ch.1-10" or "v01-10".
  bool says_chapter = false;

  std::string letter;              ///< The b of "12b".
  Section within = Section::body;  ///< What "Ch.14 Extra" or "Vol.2 Prologue" is to its number.
  Number part;
  std::string subtitle;  ///< What comes after the numbers, without tags or a revision.
  std::string subtitle_numbers;
  Number copy;  ///< The 2 of "Ch.5 (2)".
  bool omnibus = false;

  std::string whole;  ///< The whole name.

  [[nodiscard]] bool is_numbered() const { return chapter || volume.number || season.number; }
  /// The number that `last` goes on from.
  [[nodiscard]] const Number& innermost() const {
    if (chapter) return chapter;
    return volume.number ? volume.number : season.number;
  }
};

/// Leaves `sequence` and the levels' `place` empty: they depend on the other names.
[[nodiscard]] Label read_label(const Tokens& tokens, std::span<const Mark> marks, const BareNumbers& bare_numbers);

}  // namespace pagewarm::naming
