#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <vector>

#include "readahead/formats/chapter.h"
#include "readahead/formats/player.h"
#include "readahead/schedule/policy.h"
#include "readahead/storage/cache_helper.h"
#include "trace/tracer.h"

namespace pagewarm::engine {

using storage::Extent;
using storage::Path;
using FilePtr = std::shared_ptr<storage::File>;
using ShapePtr = std::shared_ptr<const formats::Chapter>;

struct Lookup {
  ShapePtr shape;
  FilePtr file;  ///< A one-file chapter, still open: the first read after an open costs a seek.
  Duration open_time{};
};

/// Keeps in memory what read jobs have added to it, for as long as it lives. No file stays open for it.
struct Hold {
  std::size_t descriptors = 0;
  bool is_pending = false;  ///< From `Env::hold_soon` until it has been tried.
};

struct ReadJob {
  Path path;
  FilePtr file;  ///< Null if it is to be opened.
  std::vector<Extent> extents;
  Extent rest;  ///< What the extents are the start of. If all of this is cached, there is nothing to read.
  bool is_head = false;
  std::shared_ptr<Hold> hold;
  bool ends_hold = false;   ///< Nothing more will be added to it.
  bool tests_hold = false;  ///< Have the pages evicted and the file opened again, and see whether they stay.
};

struct ReadResult {
  enum class Found {
    cached,   ///< All of `rest`, so nothing was touched.
    quick,    ///< The extents were read without a wait for the storage.
    brief,    ///< The read slept for under 1 ms: enough to count a page as warmed, but no proof that it was cold.
    fetched,  ///< They came from the storage.
  };
  Found found = Found::quick;
  FilePtr file;
  Duration open_time{}, read_time{};
  bool has_held = true;  ///< False if the test of the hold has failed.
};

/// The library, for work that runs away from the engine's thread. Calls block. One that would have to read a sleeping
/// disk fails instead, with the code EWOULDBLOCK.
class Files {
 public:
  struct Found {
    ShapePtr shape;
    std::uint64_t size = 0;   ///< By which it can be known again under another name.
    bool is_the_same = true;  ///< It is the chapter that was asked for, under any name, and not the one after it.
  };

  virtual ~Files() = default;
  /// The chapter at `path`, or the first below it. If that has gone: what has taken its place, or else what followed
  /// it. `size` is from an earlier answer, or zero.
  virtual Result<Found> find(const Path& path, std::uint64_t size) = 0;
  /// Null at the end of the series.
  virtual Result<ShapePtr> chapter_after(const formats::Chapter& chapter) = 0;
  virtual Result<std::uint64_t> size_of(const Path& page) = 0;
  virtual Result<std::unique_ptr<formats::Player>> play(const Path& file) = 0;
};

/// All that the engine needs of the world. The daemon does these on workers, and tests simulate them. No call blocks,
/// and each `done` is called once, on the engine's thread, never from within the call.
class Env {
 public:
  template <class Value>
  using Done = std::function<void(Result<Value>)>;

  explicit Env(trace::Tracer& shared_tracer) : tracer(shared_tracer) {}
  virtual ~Env() = default;

  [[nodiscard]] virtual TimePoint now() const = 0;
  /// Asks for a call of `Engine::run` no later than `when`.
  virtual void run_by(TimePoint when) = 0;
  [[nodiscard]] virtual std::shared_ptr<const storage::Mount> mount_of(const Path& path) const = 0;

  /// With `rehearses`, a film's or a recording's opening is worked out too, which reads it.
  virtual void look_up(const Path& chapter, bool rehearses, Done<Lookup> done) = 0;
  virtual void find_next(ShapePtr chapter, Done<std::optional<Path>> done) = 0;
  virtual void read(ReadJob job, Done<ReadResult> done) = 0;
  [[nodiscard]] virtual std::shared_ptr<Hold> new_hold(const Path& path) = 0;
  /// Holds what has just been read, with one descriptor, a moment later and only if it can. No read waits for that.
  [[nodiscard]] virtual std::shared_ptr<Hold> hold_soon(const Path& path, FilePtr file, Extent extent,
                                                        std::function<void()> tried) = 0;
  /// Gives a report for each watch. Files of that mount that are no longer named are let go.
  virtual void inspect(const storage::Mount& mount, std::vector<storage::CacheWatch> watches,
                       Done<std::vector<storage::CacheReport>> done) = 0;
  /// Calls `work` on the workers of `path`'s mount. What it reads goes through `Scheduler::read_when_idle`.
  virtual void with_files(const Path& path, storage::Storage::IsAwake is_awake, std::function<Result<>(Files&)> work,
                          Done<void> done) = 0;

  /// A total, or a disk's time to wake, has changed.
  virtual void totals_changed() = 0;
  virtual void place_changed(std::uint64_t id) = 0;
  virtual void advise(const std::string& advice) = 0;

  trace::Tracer& tracer;
  Policy policy;
  Limits limits;
};

}  // namespace pagewarm::engine
