#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "readahead/schedule/disk.h"

namespace pagewarm::engine {

/// Something that is warmed as a whole: a page, or one of the ranges that open its chapter.
struct Part {
  enum class State : std::uint8_t { cold, warming, warm, failed };

  State state = State::cold;
  bool was_cached = false;  ///< All of it has been, though it may be getting another look now.
  bool is_used = false;     ///< A reader has come to it.
  bool is_touched = false;  ///< We have read it since the `Locator` last looked, so that is no sign of a reader.
  std::uint16_t reads = 0, waiters = 0;
  std::uint32_t changes = 0;  ///< Shows that a decision about it is out of date.
  std::optional<std::uint64_t> bytes;
  std::uint64_t requested = 0;  ///< While warming: how much of it reads have been started for.
  std::uint64_t unread = 0;     ///< What read-ahead brought in, until a reader uses that.
  Duration head_time{};
  TimePoint checked, wanted;
  FilePtr file;  ///< If it is not in the chapter's own file.
  /// By offset. The kernel evicts unread pages first, so they are held until their reader comes or goes.
  std::map<std::uint64_t, std::shared_ptr<Hold>> holds;

  /// By a read of ours, or by a hold, which marks pages as a read does.
  [[nodiscard]] bool is_being_touched() const;
};

/// A chapter that is being read, or soon will be. It exists from the first event, and has a shape once it is looked up.
struct Chapter {
  Path path;
  DiskPtr disk;
  ShapePtr shape;
  std::uint64_t version = 0;  ///< Unique to this shape. Work that was started for another is void.
  std::vector<Part> parts;    ///< The pages, then the opening ranges.
  FilePtr file;               ///< Of a one-file chapter, while someone is reading.
  std::size_t reads = 0, demands = 0;
  std::size_t deck_jobs = 0;  ///< Each may be reading any part of it.
  std::size_t opens = 0;      ///< Since it was last left alone for a while.
  std::uint64_t typical_bytes = 512 << 10;
  std::optional<Path> next, previous;

  TimePoint opened;     ///< When someone last began to wait for it.
  TimePoint used;       ///< When someone last read from it.
  TimePoint wanted;     ///< When a window last reached it.
  TimePoint kept_open;  ///< When the window of someone who is still reading last did.
  TimePoint grew;       ///< When its file was last found to have been written to.

  /// Read-ahead's work here without a rest, for the trace.
  struct Batch {
    TimePoint began, ended;
    trace::Ahead line;
  };
  std::optional<Batch> batch;
  Duration longest_open{};  ///< Since the last batch ended.

  // For `Chapters` alone.
  std::unordered_map<std::string_view, std::size_t> page_named;
  std::vector<std::function<void()>> awaiting_shape;
  std::optional<TimePoint> looked_up, next_looked_up;
  bool is_being_looked_up = false, is_outdated = false;

  [[nodiscard]] std::size_t pages() const { return shape->pages.size(); }
  [[nodiscard]] bool is_one_file() const { return shape->kind != formats::Chapter::Kind::folder; }
  [[nodiscard]] bool is_sliced() const { return shape->kind == formats::Chapter::Kind::sliced; }
  [[nodiscard]] bool is_media() const;
  /// Services preload this many pages, in any order. A player's burst is megabytes.
  [[nodiscard]] std::size_t pages_near() const;

  [[nodiscard]] Path path_of(std::size_t part) const;
  [[nodiscard]] bool has_own_file(std::size_t part) const;
  [[nodiscard]] Extent extent_of(std::size_t part) const;
  /// A guess, for a file that has not been opened yet.
  [[nodiscard]] std::uint64_t bytes_of(std::size_t part) const { return parts[part].bytes.value_or(typical_bytes); }
  /// Nothing if the chapter has no such page, or `page` is the chapter itself.
  [[nodiscard]] std::optional<std::size_t> page_of(const Path& page) const;
};
using ChapterPtr = std::shared_ptr<Chapter>;

/// The chapter that `path` would belong to, going by names alone.
[[nodiscard]] Path likely_chapter(const Path& path);
/// In a one-file chapter, the page that holds this byte, or else the one stored before it.
[[nodiscard]] std::size_t page_at(const formats::Chapter& shape, std::uint64_t offset);
/// What is left is credits, or as good as read.
[[nodiscard]] inline bool is_near_the_end(std::size_t page, std::size_t pages) {
  return page + 1 + std::max<std::size_t>(3, pages / 10) >= pages;
}

/// The chapters in play. It looks each up when asked, and forgets it when nothing refers to it.
class Chapters {
 public:
  struct Listeners {
    std::function<void(const Chapter&)> looked_up;  ///< It, or what follows it.
    std::function<void(const Chapter&)> replaced;   ///< Its pages have gone, or are others now.
    std::function<void(const Chapter&)> touched;    ///< We have read from it.
  };

  Chapters(Env& env, Listeners listeners) : disks(env), env_(env), listeners_(std::move(listeners)) {}

  /// Makes a record if there is none. Looks nothing up.
  [[nodiscard]] ChapterPtr at(const Path& path);
  /// Null if there is none.
  [[nodiscard]] ChapterPtr find(const std::optional<Path>& path) const;
  [[nodiscard]] const std::unordered_map<Path, ChapterPtr>& all() const { return chapters_; }

  /// Unless the last answer is younger than `max_age`.
  void look_up(const ChapterPtr& chapter, Duration max_age, bool rehearses = false);
  /// Calls `then` at once, or when a lookup has found the chapter; never, if it is none.
  void with_shape(const ChapterPtr& chapter, std::function<void()> then);
  /// Null until it is known and has a shape. With `may_look`, starts finding that out.
  [[nodiscard]] ChapterPtr next_after(const ChapterPtr& chapter, bool may_look);

  void touch(Chapter& chapter, std::size_t part);
  /// From one to the other, no sign of reading in that chapter is taken for a reader's.
  [[nodiscard]] ChapterPtr mask(const Path& path);
  void unmask(Chapter& chapter);

  /// Drops those whose mount has come or gone.
  void mounts_changed();
  void forget_unused();

  Disks disks;

 private:
  void take(const ChapterPtr& chapter, Result<Lookup> found);
  void reshape(Chapter& chapter, ShapePtr shape);

  Env& env_;
  const Listeners listeners_;
  std::unordered_map<Path, ChapterPtr> chapters_;
  std::uint64_t last_version_ = 0;
  std::size_t forget_at_size_ = 0;
};

}  // namespace pagewarm::engine
