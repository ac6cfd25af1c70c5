#pragma once

#include <cstddef>
#include <string_view>

// How a series is spread over folders, going by names alone. `parent` is always the name of the folder above.
namespace pagewarm::naming {

enum class FolderRole {
  series,    ///< Nothing outside it follows what is in it.
  numbered,  ///< "Gull Post 2", "03 - Low Water": a series, unless its neighbour goes on with it.
  division,  ///< A volume, season, year, disc, part, range, single chapter or the specials of the series above.
};

[[nodiscard]] FolderRole role_of(std::string_view parent, std::string_view folder);

/// "Vol. 2" or "第3巻", which is part of a series wherever it is.
[[nodiscard]] bool is_volume_name(std::string_view name);

/// Whether it has a chapter's, volume's or season's number.
[[nodiscard]] bool is_numbered_name(std::string_view name);

/// How likely a file or folder is to be a main part of its series, from the most to the least.
enum class Standing { numbered, unnumbered, special, promo, unfinished };
[[nodiscard]] Standing standing_of(std::string_view name);

/// "Chapter 3" or "Vol. 2", but not a season, a disc or a season's episode.
[[nodiscard]] bool is_chapter_or_volume_name(std::string_view name);

/// Whether `child`'s series is further up than `folder`. At the top of a library `parent` is empty, and only a volume
/// counts: "1984" and "Specials" are titles there.
[[nodiscard]] bool divides_series(std::string_view parent, std::string_view folder, std::string_view child);

enum class Succession {
  follows,
  passed_over,  ///< A later chapter may still follow.
  ends,         ///< Nothing in that one's folder does.
};

/// Whether chapter `to` is read after chapter `from`. Both are of one medium and below `parent`, and a `Link` leads
/// from the first name in one to the first name in the other.
[[nodiscard]] Succession succession(std::string_view parent, std::string_view from, std::string_view to);

/// Whether `folder` holds a stretch of `parent`'s numbers under a name of its own, as in "Gull Post/Early/Gull Post
/// 012.cbz" and "Gull Post/Marsh Arc/Chapter 12.cbz".
[[nodiscard]] bool is_named_part(std::string_view parent, std::string_view folder, std::string_view chapter);
/// Whether `to` has the title of `from`, and the very next number or season.
[[nodiscard]] bool is_very_next(std::string_view from, std::string_view to);

/// How many words, tags and extensions one name has and the other lacks. Of a chapter's copies, the least different
/// from the one before has the reader's group, format and resolution.
[[nodiscard]] std::size_t difference(std::string_view a, std::string_view b);

}  // namespace pagewarm::naming
