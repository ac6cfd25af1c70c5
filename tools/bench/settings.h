#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>

#include "base/time.h"
#include "tools/client/target.h"

namespace pagewarm::bench {

/// The command line.
struct Settings {
  client::Target daemon;
  std::string urls, files;  ///< In place of the daemon's URL.

  std::size_t readers = 4;
  std::size_t chapters = 3;  ///< For each reader in each round.
  std::size_t pages = 40;    ///< At most, of each chapter.
  unsigned think_ms = 400;
  std::size_t ahead = 2;
  std::size_t rounds = 7;
  std::uint64_t seed = 0;
  bool ab = false;
  bool in_order = false;    ///< A reader's chapters follow one another.
  unsigned timeout_s = 90;  ///< Longer than the daemon's own, so that its 504 comes first.
  std::optional<double> max_load;

  std::string baseline;
  bool json = false, quiet = false;

  [[nodiscard]] Duration think() const { return std::chrono::milliseconds(think_ms); }
  [[nodiscard]] Duration timeout() const { return std::chrono::seconds(timeout_s); }
  [[nodiscard]] std::size_t legs() const { return rounds * (ab ? 2 : 1); }
  [[nodiscard]] std::size_t chapters_wanted() const { return legs() * readers * chapters; }
  /// A draw is a chapter, or in order all of one reader's.
  [[nodiscard]] std::size_t chapters_in_a_draw() const { return in_order ? chapters : 1; }
  [[nodiscard]] std::size_t draws_wanted() const { return chapters_wanted() / chapters_in_a_draw(); }
  [[nodiscard]] std::size_t max_in_flight() const { return readers * (ahead + 1); }
};

}  // namespace pagewarm::bench
