#pragma once

#include <filesystem>
#include <optional>
#include <span>

#include "base/time.h"
#include "tests/race/readers.h"

namespace pagewarm::race {

/// Someone who watches what a player delivers, and waits whenever its buffer is empty. Does no I/O.
class Viewer {
 public:
  static constexpr Duration piece = 250ms, buffer = 10s;

  explicit Viewer(TimePoint now) : runs_dry_at_(now) {}

  void got_a_piece(TimePoint now);
  [[nodiscard]] TimePoint runs_dry_at() const { return runs_dry_at_; }
  [[nodiscard]] Waits waits() const { return {to_seconds(waited_), to_ms(first_wait_.value_or(0s))}; }

 private:
  TimePoint runs_dry_at_;
  Duration waited_{};
  std::optional<Duration> first_wait_;
};

inline constexpr Duration episode_length = 6min;

/// Noise with sound, at about 4 Mbit/s.
void write_episode(const std::filesystem::path& file);

struct Stretch {
  std::filesystem::path episode;
  Duration from{}, length{};
};

/// Has ffmpeg copy each to a viewer, the next when the one before has been watched. Its own start counts as waiting.
[[nodiscard]] Waits play(std::span<const Stretch> stretches);

}  // namespace pagewarm::race
