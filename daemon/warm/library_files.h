#pragma once

#include <functional>

#include "readahead/library/library.h"
#include "readahead/schedule/env.h"

namespace pagewarm::warm {

/// The real library, as the engine's planning sees it. For one worker.
class LibraryFiles final : public engine::Files {
 public:
  /// Gets an extent of a file into the cache, when that is in nobody's way.
  using Fetch = std::function<Result<>(const storage::Path&, const engine::FilePtr&, storage::Extent)>;

  LibraryFiles(storage::Storage& storage, library::Library& library, storage::Storage::IsAwake is_awake, Fetch fetch)
      : storage_(storage), library_(library), is_awake_(std::move(is_awake)), fetch_(std::move(fetch)) {}

  Result<Found> find(const storage::Path& path, std::uint64_t size) override;
  Result<engine::ShapePtr> chapter_after(const formats::Chapter& chapter) override;
  Result<std::uint64_t> size_of(const storage::Path& page) override;
  Result<std::unique_ptr<formats::Player>> play(const storage::Path& path) override;

 private:
  Result<> check_awake(const storage::Path& path);
  Result<engine::ShapePtr> chapter_at(const storage::Path& path);

  storage::Storage& storage_;
  library::Library& library_;
  const storage::Storage::IsAwake is_awake_;
  const Fetch fetch_;
};

}  // namespace pagewarm::warm
