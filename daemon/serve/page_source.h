#pragma once

#include <atomic>
#include <future>

#include "daemon/http/exchange.h"
#include "daemon/serve/buffers.h"
#include "daemon/serve/version.h"
#include "readahead/library/library.h"

namespace pagewarm::serve {

/// The blocking half of sending a file: finds it, opens it and reads it chunk by chunk, timing each phase. One worker
/// at a time.
class PageSource {
 public:
  /// `request` must outlive this, and stay as it is.
  PageSource(storage::Storage& storage, library::Library& library, Buffers& buffers, const http::Request& request,
             storage::Path path)
      : storage_(storage), library_(library), buffers_(buffers), request_(request), path_(std::move(path)) {}

  /// Everything up to the first chunk, which is empty if the reply has no body. `pipe` is empty, or -1 for none. A cold
  /// page waits a moment for `earlier`, if that is valid.
  Result<http::Chunk> start(int pipe, std::shared_future<void> earlier);
  /// `asked` is when the loop began to wait for it.
  Result<http::Chunk> next(int pipe, TimePoint asked);

  /// These are for when no worker is in a call.
  [[nodiscard]] const storage::Path& path() const { return path_; }
  [[nodiscard]] const http::Selection& selection() const { return selection_; }
  [[nodiscard]] http::Head head() const { return version_.head(path_.name(), selection_, stat_); }
  [[nodiscard]] bool has_more() const { return remaining_.length > 0; }

  /// Copies out the phases that have ended. This alone is safe while a worker is in a call.
  void report(http::Phases& phases) const;

 private:
  void select(const storage::Attributes& attributes, std::uint64_t size);
  Result<> open(const library::Item& item);
  void look_at_cache(storage::File& file, storage::Extent wanted);
  Result<http::Chunk> read(int pipe, std::uint64_t most);
  Result<http::Chunk> splice(storage::Extent extent, int pipe);
  Result<http::Chunk> copy(storage::Extent extent);
  [[nodiscard]] Duration elapsed() const { return Clock::now() - request_.arrived; }

  storage::Storage& storage_;
  library::Library& library_;
  Buffers& buffers_;
  const http::Request& request_;
  const storage::Path path_;

  std::shared_future<void> earlier_;
  Version version_;
  http::Selection selection_;
  library::Content content_;
  storage::Extent remaining_;  ///< Of `content_`'s file or memory.

  /// Zero until known.
  std::atomic<Duration> stat_{}, open_{}, first_{}, read_end_{}, disk_{};
  std::atomic<storage::Residency> residency_ = storage::Residency::unknown;
};

}  // namespace pagewarm::serve
