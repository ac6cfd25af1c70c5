#pragma once

#include <memory>
#include <optional>

#include "readahead/plan/ledger.h"
#include "readahead/storage/storage.h"

namespace pagewarm::warm {

/// All that a worker needs for one of the scheduler's reads.
struct StepJob {
  plan::Read read;
  storage::Path path;
  std::optional<storage::Extent> stored;  ///< Where the page is; nothing when it is the whole file.
  std::shared_ptr<storage::File> file;    ///< Null if it has to be opened.
};

struct StepResult {
  plan::Outcome outcome;
  std::shared_ptr<storage::File> file;
};

/// Blocks.
[[nodiscard]] StepResult perform(storage::Storage& storage, const StepJob& job);

}  // namespace pagewarm::warm
