#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>

#include "base/result.h"

struct AVFormatContext;
struct AVIOContext;
struct AVPacket;

namespace pagewarm::rehearse {

/// libavformat, reading one file through a callback and using it as players do. Times are in milliseconds from the
/// file's start.
class Demuxer {
 public:
  /// Fills the buffer from an offset, within the file.
  using Read = std::function<void(std::uint64_t offset, std::span<char> buffer)>;

  explicit Demuxer(Read read);
  Demuxer(const Demuxer&) = delete;
  ~Demuxer();

  /// Gives the duration, or zero if the file does not tell. Call it first, and once.
  Result<std::uint64_t> open(const std::string& extension, std::uint64_t size, std::uint64_t max_probe_bytes);
  [[nodiscard]] std::uint64_t time_at(std::uint64_t offset);
  /// Gives the offset of the first packet that is due at `from` or later.
  Result<std::uint64_t> play(std::uint64_t from_ms, std::uint64_t to_ms);

 private:
  static int read_bytes(void* self, std::uint8_t* buffer, int size);
  static std::int64_t seek_bytes(void* self, std::int64_t offset, int whence);

  [[nodiscard]] int seek(std::uint64_t ms);
  /// Reads what players would to find about that time, in a file that has no index.
  void search_around(std::uint64_t ms) const;
  /// Reads the main stream's next packet that has a time, and gives that. Nothing at the end.
  [[nodiscard]] std::optional<std::uint64_t> next_packet();
  [[nodiscard]] std::uint64_t ms_of(std::int64_t timestamp) const;

  const Read read_;
  std::string extension_;
  std::uint64_t size_ = 0, position_ = 0, duration_ms_ = 0;
  std::int64_t start_us_ = 0;
  int main_stream_ = 0;  ///< The picture, or else the sound.
  AVIOContext* io_ = nullptr;
  AVFormatContext* format_ = nullptr;
  AVPacket* packet_ = nullptr;
};

}  // namespace pagewarm::rehearse
