#pragma once

#include <functional>
#include <vector>

#include "base/time.h"
#include "readahead/storage/storage.h"

namespace pagewarm::cli::doctor {

/// A page, or a chapter that is one file.
[[nodiscard]] bool is_readable_name(std::string_view name);

enum class Order {
  top_down,  ///< Every series before any chapter.
  random,    ///< Straight down to some chapter first.
};

/// Calls `visit` with the top and each folder below it, until that returns false or `limit` has passed. True if it
/// reached them all.
bool walk(storage::Storage& storage, Order order, Duration limit,
          const std::function<bool(const storage::Path&, const std::vector<storage::Entry>&)>& visit);

}  // namespace pagewarm::cli::doctor
