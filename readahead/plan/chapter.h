#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "readahead/plan/env.h"
#include "readahead/plan/mount.h"

namespace pagewarm::plan {

struct Reader;

/// Whoever reads: one of the daemon's own clients, or any other program on the machine.
struct Client {
  std::string key;  ///< Tells own clients apart. Empty for a neighbour, since inotify names no process.
  std::string user;

  [[nodiscard]] bool is_neighbour() const { return key.empty(); }
  [[nodiscard]] Audience audience() const { return is_neighbour() ? Audience::neighbours : Audience::own_readers; }
};

/// Something that is warmed as a whole: a page, one of the ranges that open its chapter, or some pages' headers.
struct Part {
  enum class State : std::uint8_t { cold, warming, warm, failed };

  State state = State::cold;
  bool was_cached = false;            ///< All of it has been, though it may be getting another look now.
  bool is_used = false;               ///< A reader has come to it.
  std::optional<bool> uncounted_hit;  ///< Or miss, of someone who may be no reader.
  std::uint16_t reads = 0, waiters = 0;
  std::uint32_t changes = 0;  ///< Shows that a decision about it is out of date.
  std::optional<std::uint64_t> bytes;
  std::uint64_t requested = 0;  ///< While warming: how much of it reads have been started for.
  std::uint64_t unread = 0;     ///< What read-ahead brought in, until a reader uses that.
  Duration head_time{};
  TimePoint checked, wanted, wanted_held;
  FilePtr file;  ///< If it is not in the chapter's own file.

  enum class Holding : std::uint8_t { no, asked, yes, refused, unanswered } holding = Holding::no;
  HoldPtr hold;

  /// One memory page of it, which shows whether another program has read it: see `Locator`.
  struct Sentinel {
    bool is_resident = false, is_armed = false;
    bool is_touched = false;   ///< By us, since the last inspection began.
    bool was_touched = false;  ///< By us, before the inspection that is under way.
    bool may_be_ours = false;  ///< Touched since an inspection last asked what is resident.
    bool is_in_opening = false;
  } sentinel;
};

/// The engine's one record of a chapter. It exists from the first event, and has a shape once it has been looked up.
struct Chapter {
  /// Some services read the start of every entry each time that they open an archive.
  static constexpr std::uint64_t header_bytes = 12 << 10;

  storage::Path path;
  Mount* mount = nullptr;
  std::uint64_t mounting = 0;  ///< The mount's, when the chapter was met.
  ShapePtr shape;
  std::uint64_t version = 0;  ///< Unique to this shape. Work that was started for another is void.
  /// The pages, then the opening ranges, then in an archive the pages' headers.
  std::vector<Part> parts;
  FilePtr file;  ///< Of a one-file chapter, while someone is reading.
  std::size_t reads = 0, demands = 0;
  std::uint64_t typical_bytes = 512 << 10;
  std::optional<storage::Path> next, previous;
  Reader* neighbour = nullptr;  ///< Other programs' reads in one chapter cannot be told apart.

  TimePoint opened;     ///< When someone last began to wait for it.
  TimePoint used;       ///< When someone last read from it.
  TimePoint wanted;     ///< When a window last reached it.
  TimePoint kept_open;  ///< When the window of someone who is still reading last did.

  /// A stay by one client, without a long pause.
  struct Visit {
    Client client;
    std::size_t opens = 0, pages = 0, paced_steps = 0;
    bool is_in_run = false;
  } visit;

  /// Other programs' reads of a one-file chapter, since their last pause.
  struct Burst {
    bool has_news = false;  ///< Since the last inspection began.
    bool is_over = true, is_explained = true;
    bool follows_a_pause = false;  ///< And has not yet counted as a step.
    bool could_be_missed = false;
    bool is_silent = false;  ///< No event has said that anything was read.
    std::size_t reads = 0;
    Timing timing;
  } burst;
  std::shared_ptr<const std::vector<std::uint64_t>> sentinels;  ///< Their offsets, once it has been inspected.
  std::size_t probes = 0;
  bool is_watched = false, is_probing = false, was_swallowed = false;

  /// Read-ahead's work here without a rest, for the trace.
  struct Batch {
    TimePoint began, ended;
    std::int64_t pages = 0, done = 0, skipped = 0, failed = 0, bytes = 0;
    Duration idle{};
    std::optional<Duration> first_read, open_time;
  };
  std::optional<Batch> batch;
  Duration longest_open{};  ///< Since the last batch ended.

  // For `Chapters` alone.
  std::unordered_map<std::string_view, std::size_t> page_named;
  std::vector<std::function<void()>> awaiting_shape;
  std::optional<TimePoint> looked_up, next_looked_up;
  std::optional<Error> failure;
  bool is_being_looked_up = false, is_outdated = false;

  [[nodiscard]] std::size_t pages() const { return shape->pages.size(); }
  [[nodiscard]] bool is_one_file() const { return shape->kind != formats::Chapter::Kind::folder; }
  [[nodiscard]] bool is_sliced() const { return shape->kind == formats::Chapter::Kind::sliced; }
  [[nodiscard]] bool is_media() const;
  /// Services preload this many pages, in any order. A player's burst is megabytes.
  [[nodiscard]] std::size_t pages_near() const;
  /// What is left is credits, or as good as read.
  [[nodiscard]] bool is_all_but_finished_at(std::size_t page) const;

  [[nodiscard]] std::size_t first_header_part() const { return pages() + shape->opening.size(); }
  [[nodiscard]] storage::Path path_of(std::size_t part) const;
  [[nodiscard]] bool has_own_file(std::size_t part) const;
  [[nodiscard]] std::vector<storage::Extent> extents_of(std::size_t part) const;
  /// A guess, for a file that has not been opened yet.
  [[nodiscard]] std::uint64_t bytes_of(std::size_t part) const { return parts[part].bytes.value_or(typical_bytes); }
  /// How much of a part of headers lies in the pages from `first` up to `end`.
  [[nodiscard]] std::uint64_t header_bytes_among(std::size_t part, std::size_t first, std::size_t end) const;
  /// We are reading it, so its sentinel says nothing about anyone else.
  void touch(std::size_t part);

  /// Nothing if the chapter has no such page, or `page` is the chapter itself.
  [[nodiscard]] std::optional<std::size_t> page_of(const storage::Path& page) const;
  /// In a one-file chapter, the page that holds this byte, or else the one stored before it.
  [[nodiscard]] std::size_t page_at(std::uint64_t offset) const;
};
using ChapterPtr = std::shared_ptr<Chapter>;

/// The chapter that `path` would belong to, going by names alone.
[[nodiscard]] storage::Path likely_chapter(const storage::Path& path);

/// The chapters and mounts in play. It looks each chapter up once, and forgets it when nothing refers to it.
class Chapters {
 public:
  using Listener = std::function<void(const ChapterPtr&)>;

  /// `changed` is called when a lookup has ended, of the chapter or of what follows it.
  Chapters(Env& env, std::optional<std::size_t> fixed_limit, Listener changed)
      : env_(env), fixed_limit_(fixed_limit), changed_(std::move(changed)) {}

  /// Makes a record if there is none. Looks nothing up.
  [[nodiscard]] ChapterPtr at(const storage::Path& path);
  /// Null if there is none.
  [[nodiscard]] ChapterPtr find(const std::optional<storage::Path>& path) const;
  [[nodiscard]] Mount& mount_of(const storage::Path& path) { return mount_for(*env_.mount_of(path)); }
  /// Whatever is mounted at that point shares one record.
  Mount& mount_for(const storage::Mount& info);

  /// Unless the last answer is younger than `max_age`.
  void look_up(const ChapterPtr& chapter, Duration max_age);
  /// Calls `then` at once, or when a lookup has found the chapter; never, if it is none.
  void with_shape(const ChapterPtr& chapter, std::function<void()> then);
  /// Null until it is known and has a shape. With `may_look`, starts finding that out.
  [[nodiscard]] ChapterPtr next_after(const ChapterPtr& chapter, bool may_look);
  /// The files have changed, so the next look is not to be spared.
  static void distrust(Chapter& chapter);
  /// Forgets all but the path, as when the mount has changed.
  void clear(Chapter& chapter);

  void forget_unused();
  [[nodiscard]] const std::unordered_map<storage::Path, ChapterPtr>& all() const { return chapters_; }
  [[nodiscard]] std::map<std::string, Mount>& mounts() { return mounts_; }
  [[nodiscard]] const std::map<std::string, Mount>& mounts() const { return mounts_; }

 private:
  void take(const ChapterPtr& chapter, Result<Lookup> found);
  void reshape(Chapter& chapter, ShapePtr shape);

  Env& env_;
  const std::optional<std::size_t> fixed_limit_;
  const Listener changed_;
  const TimePoint started_ = env_.now();
  std::map<std::string, Mount> mounts_;  ///< By point. None is ever removed.
  std::unordered_map<storage::Path, ChapterPtr> chapters_;
  std::uint64_t last_version_ = 0;
  std::size_t forget_at_size_ = 0;
};

}  // namespace pagewarm::plan
