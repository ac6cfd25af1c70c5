#pragma once

#include <atomic>
#include <cstdint>
#include <future>
#include <memory>
#include <string>

#include "daemon/http/conditional.h"
#include "daemon/http/exchange.h"
#include "readahead/library/library.h"
#include "readahead/schedule/disk.h"

namespace pagewarm::serve {

/// Lends the memory that chunks are read into. A client that does not read keeps its chunk for a minute, so the more is
/// out, the smaller the chunks get, and everyone is still served. Any thread; it must outlive what it lends.
class Buffers {
 public:
  static constexpr std::size_t max_bytes = 1 << 20;

  struct Buffer {
    std::shared_ptr<char> memory;
    std::size_t size = 0;
  };

  /// No longer than `wanted`.
  [[nodiscard]] Buffer borrow(std::uint64_t wanted);

 private:
  static constexpr std::size_t min_bytes = 4 << 10, pool_bytes = 28 << 20;

  std::atomic<std::size_t> lent_bytes_ = 0;
};

/// The blocking half of sending a file: finds it, opens it and copies it chunk by chunk, timing each phase. The last
/// chunk is given out only if the file has not changed and the page's checksum holds, so a reply that reaches its
/// length is one version of a sound page. One worker at a time.
class PageSource {
 public:
  /// `request` must outlive this, and stay as it is.
  PageSource(library::Library& library, Buffers& buffers, const http::Request& request, storage::Path path)
      : library_(library), buffers_(buffers), request_(request), path_(std::move(path)) {}

  /// Everything up to the first chunk, which is empty if the reply has no body. A cold page waits a moment for
  /// `earlier`, if that is valid.
  Result<http::Chunk> start(std::shared_future<void> earlier);
  /// `asked` is when the loop began to wait for it.
  Result<http::Chunk> next(TimePoint asked);

  /// These are for when no worker is in a call.
  [[nodiscard]] const storage::Path& path() const { return path_; }
  [[nodiscard]] const http::Selection& selection() const { return selection_; }
  [[nodiscard]] http::Head head() const;
  [[nodiscard]] bool has_more() const { return remaining_.length > 0; }
  /// Where the latest chunk was in the file or page, and how reading it went.
  [[nodiscard]] storage::Extent last_extent() const { return last_extent_; }
  [[nodiscard]] const engine::Timing& last_timing() const { return last_timing_; }

  /// Copies out the phases that have ended. This alone is safe while a worker is in a call.
  void report(http::Phases& phases) const;

 private:
  Result<http::Chunk> try_to_start();
  void select(const storage::Attributes& attributes, std::uint64_t size);
  Result<> open(const library::Item& item);
  void request_if_cold(storage::Extent wanted);
  Result<http::Chunk> read(std::uint64_t max_bytes);
  Result<http::Chunk> copy(storage::Extent extent);
  Result<> checksum_skipped_bytes();
  tl::unexpected<Error> distrust(Error damage);
  [[nodiscard]] Duration elapsed() const { return Clock::now() - request_.arrived; }

  library::Library& library_;
  Buffers& buffers_;
  const http::Request& request_;
  const storage::Path path_;
  std::shared_future<void> earlier_;

  std::string etag_;
  http::Representation representation_;
  http::Selection selection_;
  std::shared_ptr<storage::File> file_;
  storage::Path file_path_;
  storage::Extent stored_;  ///< The item's place in the file.
  formats::Content content_;
  storage::Extent remaining_;  ///< Of the file, or of the unpacked page.
  std::uint32_t crc_ = 0;      ///< Of the page, up to `remaining_`.
  storage::Extent last_extent_;
  engine::Timing last_timing_;

  /// Zero until known.
  std::atomic<Duration> stat_{}, open_{}, first_{}, read_end_{}, disk_{};
  std::atomic<storage::Residency> residency_ = storage::Residency::unknown;
};

}  // namespace pagewarm::serve
