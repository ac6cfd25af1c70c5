#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <vector>

#include "base/time.h"
#include "readahead/formats/chapter.h"
#include "readahead/storage/cache_helper.h"
#include "readahead/storage/storage.h"

namespace pagewarm::plan {

using FilePtr = std::shared_ptr<storage::File>;
using ShapePtr = std::shared_ptr<const formats::Chapter>;
using HoldPtr = std::shared_ptr<void>;

struct Lookup {
  ShapePtr shape;
  FilePtr file;  ///< A one-file chapter, still open: the first read after an open costs a seek.
  Duration open_time{};
};

struct ReadJob {
  storage::Path path;
  FilePtr file;  ///< Null if it is to be opened.
  std::vector<storage::Extent> extents;
  /// What the extents are the start of. If all of this is cached, there is nothing to read.
  storage::Extent rest;
  bool is_head = false;
};

struct ReadResult {
  enum class Found {
    cached,   ///< All of `rest`, so nothing was touched.
    quick,    ///< The extents were read without a wait for the storage.
    fetched,  ///< They came from the storage.
    failed,
  };
  Found found = Found::failed;
  FilePtr file;
  Duration open_time{}, read_time{};
};

/// All that the engine needs of the world. The daemon does these on workers, and tests simulate them. No call blocks,
/// and each `done` is called once, on the engine's thread, never from within the call.
class Env {
 public:
  template <class Value>
  using Done = std::function<void(Value)>;

  virtual ~Env() = default;

  [[nodiscard]] virtual TimePoint now() const = 0;
  /// Asks for a call of `Engine::run` no later than `when`.
  virtual void run_by(TimePoint when) = 0;
  [[nodiscard]] virtual std::shared_ptr<const storage::Mount> mount_of(const storage::Path& path) const = 0;

  virtual void look_up(const storage::Path& chapter, Done<Result<Lookup>> done) = 0;
  virtual void find_next(ShapePtr chapter, Done<Result<std::optional<storage::Path>>> done) = 0;
  virtual void read(ReadJob job, Done<ReadResult> done) = 0;

  /// Gives a report for each watch. Files of that mount that are no longer named are let go.
  virtual void inspect(const storage::Mount& mount, std::vector<storage::CacheWatch> watches,
                       Done<Result<std::vector<storage::CacheReport>>> done) = 0;
  /// Keeps the extents in memory for as long as the result lives, without keeping the file open.
  virtual void hold(const storage::Path& path, FilePtr file, std::vector<storage::Extent> extents,
                    Done<Result<HoldPtr>> done) = 0;

  /// What there is to remember across a restart has changed.
  virtual void state_changed() = 0;
  /// The mount's `advice()` has changed.
  virtual void advise(const std::string& advice) = 0;
};

}  // namespace pagewarm::plan
