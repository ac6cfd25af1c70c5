#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/result.h"
#include "readahead/formats/chapter.h"

// In the code for each format, a `broken` error's message is the cause alone, such as "it is encrypted".
namespace pagewarm::formats {

inline constexpr std::size_t max_archive_entries = 100'000;
/// A ZIP's directory, or the names in another archive.
inline constexpr std::uint64_t max_directory_bytes = 32 << 20;
inline constexpr std::uint64_t max_page_bytes = 256 << 20;

/// A page's bytes: a run of its file, or else unpacked in memory.
struct Content {
  storage::Extent extent;  ///< Of whichever it is.
  std::shared_ptr<const std::string> unpacked;
  std::optional<std::uint32_t> crc;  ///< What a run has to add up to. Unpacking has checked that already.
};

/// CRC-32, going on from that of the bytes `before`.
[[nodiscard]] std::uint32_t crc32_of(std::string_view bytes, std::uint32_t before = 0);

class Archive;

/// A file in an archive.
struct Member {
  std::string name;
  std::uint64_t size = 0;  ///< Unpacked.
  storage::Extent stored;  ///< Its header and data; an estimate where the format does not tell.
  bool is_utf8 = false;    ///< The archive says so of its name.
};

/// What reading an archive's directory gives, whatever the format.
struct Directory {
  /// Called from any thread, with the archive's file open and unchanged.
  using Extract = std::function<Result<Content>(const Archive&, std::size_t member, storage::File&)>;

  std::vector<Member> members;  ///< In stored order, named as stored or decoded.
  std::vector<storage::Extent> opening;
  Extract extract;
};

/// One version of an archive. Immutable, and holds no file open.
class Archive {
 public:
  /// `chapter` lacks only its pages and opening.
  Archive(Chapter chapter, Directory directory);

  [[nodiscard]] const std::shared_ptr<const Chapter>& chapter() const { return chapter_; }
  /// In stored order. Names are unique, and fit a `storage::Path`; a hidden member has none.
  [[nodiscard]] const std::vector<Member>& members() const { return members_; }
  /// The members that are pages, in reading order.
  [[nodiscard]] const std::vector<std::size_t>& pages() const { return pages_; }
  [[nodiscard]] std::optional<std::size_t> member_named(std::string_view name) const;

  Result<Content> extract(std::size_t member, storage::File& file) const;

  /// Roughly, the memory that this takes.
  [[nodiscard]] std::size_t bytes() const;

 private:
  std::vector<Member> members_;
  std::vector<std::size_t> pages_, by_name_;
  std::shared_ptr<const Chapter> chapter_;
  Directory::Extract extract_;
};

/// Whether iconv has a code page of that name, in which ASCII stays as it is.
[[nodiscard]] bool is_known_charset(const std::string& charset);

/// If any name that the archive does not declare as UTF-8 is not, converts all such names from `charset`, and says so.
/// It comes before all else: half of a Shift-JIS or Big5 character may be a backslash.
bool decode_member_names(std::vector<Member>& members, const std::string& charset);

/// Turns names as an archive stores them into ones that can be listed and fetched: UTF-8, with at most `max_folders`
/// slashes, no "." or "..", and no two alike. Folders and hidden files are left with no name.
void tidy_member_names(std::vector<Member>& members, std::size_t max_folders);

// Causes that several formats share.
[[nodiscard]] tl::unexpected<Error> refuse_encrypted();
[[nodiscard]] tl::unexpected<Error> refuse_truncated();
[[nodiscard]] tl::unexpected<Error> refuse_split();
[[nodiscard]] tl::unexpected<Error> refuse_damaged(std::string_view detail);
[[nodiscard]] tl::unexpected<Error> refuse_bad_checksum();
[[nodiscard]] tl::unexpected<Error> refuse_too_many_entries();
[[nodiscard]] tl::unexpected<Error> refuse_huge_directory();
[[nodiscard]] tl::unexpected<Error> refuse_huge_page(std::uint64_t size);

}  // namespace pagewarm::formats
