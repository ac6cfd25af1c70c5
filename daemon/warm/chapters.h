#pragma once

#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string_view>
#include <unordered_map>

#include "daemon/loop/storage_pools.h"
#include "daemon/warm/mounts.h"
#include "readahead/library/library.h"
#include "readahead/plan/scheduler.h"

namespace pagewarm::warm {

/// The chapter that `path` would belong to, going by names alone.
[[nodiscard]] storage::Path likely_chapter(const storage::Path& path);

/// The chapters that the scheduler knows: what their ids stand for, and the files held open for them. Looks new ones
/// up on workers. Loop thread only.
class Chapters {
 public:
  struct Entry {
    plan::ChapterId id = 0;
    std::shared_ptr<const formats::Chapter> chapter;
    std::unordered_map<std::string_view, std::size_t> page_named;
    TimePoint looked_up;
    std::optional<storage::Path> next;
    std::optional<TimePoint> next_looked_up;

    /// Whether the mount's cache lasts only while a descriptor stays open.
    bool needs_holding = false;
    /// By page; a chapter that is one file has it at 0.
    std::map<std::size_t, std::shared_ptr<storage::File>> files;

    [[nodiscard]] bool is_one_file() const { return chapter->kind != formats::Chapter::Kind::folder; }
    [[nodiscard]] std::size_t file_slot(std::size_t page) const { return is_one_file() ? 0 : page; }
    [[nodiscard]] std::shared_ptr<storage::File> file_of(std::size_t page) const;
  };
  struct Place {
    Entry* entry = nullptr;
    std::optional<std::size_t> page;  ///< Nothing when the path is the chapter itself.

    [[nodiscard]] std::optional<plan::PageId> page_id() const {
      return page ? std::optional(plan::PageId{entry->id, *page}) : std::nullopt;
    }
  };

  /// `found_more` is called whenever a lookup ends.
  Chapters(loop::StoragePools& pools, storage::Storage& storage, library::Library& library, plan::Scheduler& scheduler,
           Mounts& mounts, std::function<void()> found_more);

  /// Where a page or chapter is, if that is known.
  [[nodiscard]] std::optional<Place> place_of(const storage::Path& path);
  /// Looks up the chapter of `path`, unless that has just been done.
  void look_up(const storage::Path& path);
  /// The chapter after `entry`, once it is known. Starts finding that out.
  [[nodiscard]] std::optional<plan::ChapterId> next_after(Entry& entry);

  [[nodiscard]] std::map<plan::ChapterId, Entry>& all() { return entries_; }
  void remove(plan::ChapterId id);
  /// Makes every chapter be looked up again.
  void distrust();

 private:
  struct Lookup;
  void start_lookup(const storage::Path& path, bool is_next);
  void add(const Lookup& lookup);
  void find_next(Entry& entry);

  loop::StoragePools& pools_;
  storage::Storage& storage_;
  library::Library& library_;
  plan::Scheduler& scheduler_;
  Mounts& mounts_;
  std::function<void()> found_more_;

  std::map<plan::ChapterId, Entry> entries_;
  std::unordered_map<storage::Path, plan::ChapterId> by_path_;
  /// When each recent lookup ended; nothing while it runs.
  std::unordered_map<storage::Path, std::optional<TimePoint>> lookups_;
};

}  // namespace pagewarm::warm
