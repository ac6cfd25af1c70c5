#pragma once

#include <cstddef>
#include <filesystem>
#include <optional>
#include <string>

#include "daemon/servers/kind.h"
#include "tests/race/docs.h"

// The parts of the race. Each throws if it cannot measure, and leaves nothing behind.
namespace pagewarm::race {

struct Settings {
  std::size_t rounds = 5;
  std::filesystem::path pagewarmd;
  std::string only;                         ///< One NAS of `slow` or `squeeze`. Empty is all of them.
  std::optional<servers::Server> jellyfin;  ///< A real one, in place of the stand-in.
};

/// How many of a household's starts wait for sleeping disks.
[[nodiscard]] Findings race_headline(const Settings& settings);
/// How much is read for a longer sitting, which goes on into the next episode.
[[nodiscard]] Findings race_evening(const Settings& settings);
/// Quick readers on three kinds of slow NAS, against nginx.
[[nodiscard]] Findings race_slow(const Settings& settings);
/// Too little memory or bandwidth, against no read-ahead.
[[nodiscard]] Findings race_squeeze(const Settings& settings);
/// Requests a second for cached pages, against nginx.
[[nodiscard]] Findings race_cached(const Settings& settings);
/// Start-up, memory and idling on a large library.
[[nodiscard]] Findings race_scale(const Settings& settings);

}  // namespace pagewarm::race
