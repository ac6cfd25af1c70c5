#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "readahead/naming/file_names.h"
#include "readahead/naming/sort_key.h"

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

/// What a chapter's name says. Its strings are sort keys, and those of titles ignore where words end.
struct Label {
  Section section = Section::body;
  std::string title;     ///< What comes before the numbers, without tags, years or a group's name.
  std::string series;    ///< The start of that which names the series: the "Reed" of "Reed Annual" or "Reed - Amber".
  std::string source;    ///< The tags and group's name that were in it.
  std::string sequence;  ///< Shared by the names that are numbered together.
  int edition = 0;       ///< A year in the title.
  int year = 0;          ///< A year in the subtitle or its tags.
  bool year_is_tag = false;

  Level season, volume;
  Number subvolume;  ///< The 2 of "Vol.1 Part 2".
  Number chapter;
  Number last;                     ///< The 10 of "Ch.1-10" or "v01-10".
  bool is_range = false;           ///< It holds all the numbers up to that, going by the other names.
  bool word_follows_last = false;  ///< So that may be the start of a title, as in "E22-24 Hours".
  bool says_chapter = false;
  bool dated = false;  ///< Its number is a year or a date.

  std::string letter;              ///< The b of "12b".
  Section within = Section::body;  ///< What "Ch.14 Extra" or "Vol.2 Prologue" is to its number.
  Number part;
  std::string subtitle;  ///< What comes after the numbers, without tags or a revision.
  std::string subtitle_numbers;
  Number copy;  ///< The 2 of "Ch.5 (2)".
  bool omnibus = false;
  Medium medium = Medium::print;  ///< A folder that is named as a release counts as video.
  bool also_in_chapters = false;  ///< A whole volume, whose chapters are beside it.

  std::string whole;  ///< The whole name.

  [[nodiscard]] bool is_numbered() const { return chapter || volume.number || season.number; }
  /// The number that `last` goes on from.
  [[nodiscard]] const Number& innermost() const {
    if (chapter) return chapter;
    return volume.number ? volume.number : season.number;
  }
};

/// What each name says, when read beside the others. It leaves `sequence` and the levels' `place` empty.
[[nodiscard]] std::vector<Label> read_labels(std::span<const std::string_view> names);

/// Whether one title is the other with a few letters left out, as when a release drops "The", "and" or an umlaut's e.
[[nodiscard]] bool is_spelt_alike(std::string_view a, std::string_view b);

/// Whether `next` has the very next number, whatever its title.
[[nodiscard]] bool goes_straight_on(const Label& label, const Label& next);

}  // namespace pagewarm::naming
