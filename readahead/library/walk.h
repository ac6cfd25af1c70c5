#pragma once

#include <cstdint>
#include <memory>
#include <mutex>
#include <optional>
#include <unordered_map>
#include <vector>

#include "base/time.h"
#include "readahead/library/index.h"
#include "readahead/storage/storage.h"

namespace pagewarm::library {

/// One pass over part of a root, into the index. The caller keeps the folders still to be visited, and so decides how
/// many threads work on it. A visit costs a lookup, and a listing unless the folder is a chapter with its old time.
class Walk {
 public:
  enum class Depth {
    everything,
    series,     ///< A series' volumes and chapters, and new folders; not the other series below it.
    additions,  ///< Only folders that the index does not know.
  };
  enum class Root { unvisited, present, empty, missing, unreadable };
  struct Outcome {
    Root root = Root::unvisited;  ///< When it is not `present`, the index keeps what it had.
    std::uint64_t entries = 0;    ///< In all that it listed.
    std::uint64_t changed = 0;    ///< Folders.
    std::uint64_t failed = 0;     ///< Folders that could not be read, and that stay in the index as they were.
    std::uint64_t too_deep = 0;   ///< Folders past `storage::max_depth`.
    std::vector<storage::Path> failed_folders;  ///< The first few of the `failed`.
    std::optional<Error> error;                 ///< The root's, or else the first.
    bool worth_retrying = false;                ///< Some failure was not one of permissions.
    TimePoint last_progress = Clock::now();
  };

  Walk(storage::Storage& storage, Index& index, storage::Path root, Depth depth);

  /// What tells folders apart whatever links lead to them.
  using Identities = std::vector<std::uint64_t>;
  struct Step {
    storage::Path folder;
    std::shared_ptr<const Identities> above;  ///< Null for a folder that the walk starts from.
    bool only_additions = false;              ///< Below it, whatever the walk's depth.
  };
  /// Returns the steps that this one leads to. Blocks; any thread.
  [[nodiscard]] std::vector<Step> visit(const Step& step);

  /// So far. Never blocks.
  [[nodiscard]] Outcome outcome() const;

 private:
  [[nodiscard]] Result<bool> read(const Step& step, Identities& lineage);
  [[nodiscard]] std::vector<Step> steps_below(const Step& step, Identities lineage);
  [[nodiscard]] std::vector<Step> after_failure(const Step& step, const Error& error);
  [[nodiscard]] Identities identities_above(const storage::Path& start);
  [[nodiscard]] bool may_branch_again(std::uint64_t identity);

  storage::Storage& storage_;
  Index& index_;
  const storage::Path root_;
  const Depth depth_;

  mutable std::mutex mutex_;
  std::unordered_map<std::uint64_t, int> times_branched_;
  Outcome outcome_;
};

}  // namespace pagewarm::library
