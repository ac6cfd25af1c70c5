#pragma once

#include "tests/race/docs.h"
#include "tests/race/logbook.h"
#include "tests/race/settings.h"

// The parts of the race. Each throws if it cannot measure, and leaves nothing behind.
namespace pagewarm::race {

/// One person's evening, which starts on sleeping disks: without pagewarmd, with it, and with the library in memory.
[[nodiscard]] Findings race_evening(const Settings& settings, Logbook& logbook);

/// Quick readers on three kinds of slow NAS, against nginx.
[[nodiscard]] Findings race_slow(const Settings& settings, Logbook& logbook);

/// Too little memory or bandwidth, against no read-ahead.
[[nodiscard]] Findings race_squeeze(const Settings& settings, Logbook& logbook);

/// Requests a second for cached pages, against nginx.
[[nodiscard]] Findings race_cached(const Settings& settings, Logbook& logbook);

/// Start-up, memory and idling on large libraries.
[[nodiscard]] Findings race_scale(const Settings& settings, Logbook& logbook);

}  // namespace pagewarm::race
