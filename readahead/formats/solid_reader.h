#pragma once

#include <cstddef>
#include <cstdint>
#include <list>
#include <memory>
#include <mutex>
#include <vector>

#include "base/time.h"
#include "readahead/formats/archive.h"
#include "readahead/formats/unpack.h"

namespace pagewarm::formats {

/// Reads pages from archives that can only be unpacked from their start. So that reading one through does not unpack it
/// again for every page, it keeps a few decoders where they stopped, and the pages that they passed and that come soon
/// in reading order. Both are bounded, for all archives together. Any thread.
class SolidReader {
 public:
  /// Stands for one version of one archive. Its pages are unpacked one at a time.
  struct Source {
    Decoder::Format format;
    std::mutex turn;
  };

  explicit SolidReader(PageMemory memory);

  Result<Unpacked> read(const std::shared_ptr<Source>& source, const Archive& archive, std::size_t member,
                        storage::File& file);

  /// Never blocks.
  void release_unused(Duration idle);

 private:
  struct Paused {
    std::shared_ptr<Source> source;
    std::unique_ptr<Decoder> decoder;
    TimePoint used;
  };
  struct Kept {
    std::shared_ptr<Source> source;
    std::size_t member = 0;
    Unpacked page;
    TimePoint used;
  };

  Result<Unpacked> unpack_up_to(std::size_t member, const std::shared_ptr<Source>& source, const Archive& archive,
                                std::unique_ptr<Decoder> decoder, storage::File& file);
  /// Null if it is not kept.
  [[nodiscard]] Unpacked kept_page(const std::shared_ptr<Source>& source, std::size_t member);
  void keep(const std::shared_ptr<Source>& source, std::size_t member, Unpacked page);
  [[nodiscard]] std::unique_ptr<Decoder> decoder_before(const std::shared_ptr<Source>& source, std::size_t member,
                                                        const storage::File& file);
  void pause(const std::shared_ptr<Source>& source, std::unique_ptr<Decoder> decoder);

  const PageMemory memory_;
  const std::uint64_t max_kept_bytes_, max_paused_;
  std::mutex mutex_;
  std::list<Paused> paused_;  ///< The newest first, here and below.
  std::list<Kept> kept_;
};

}  // namespace pagewarm::formats
