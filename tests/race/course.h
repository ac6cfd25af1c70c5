#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "tests/race/figures.h"
#include "tests/race/logbook.h"
#include "tests/race/readers.h"
#include "tests/race/server.h"
#include "tests/race/settings.h"
#include "tests/support/slownas/knobs.h"

namespace pagewarm::race {

/// A simulated NAS, and the people who read from it.
struct Course {
  std::string name;
  support::Knobs nas;
  std::size_t readers = 4;
  std::size_t chapters = 3;
  std::size_t unread_chapters = 0;            ///< Each book goes on for this many after its reader stops.
  std::optional<std::uint64_t> memory_bytes;  ///< A cgroup's limit on pagewarmd.
};

/// With both servers, the readers use nginx, and pagewarmd only watches.
struct Contender {
  std::string name;
  std::optional<Nginx> nginx;
  std::optional<Pagewarmd> pagewarmd;
};

/// How one contender did on one course. See `Waits`.
struct Score {
  std::string contender;
  Samples total_s, first_page_ms;
  Samples read_mb;  ///< From the NAS.
};

struct Standings {
  std::string course;
  std::vector<Score> scores;  ///< In the contenders' order.
};

/// In each round a course has a new library, which the contenders take in turn, each newly started on a mount with
/// nothing cached. Courses spend their time waiting, so they run side by side.
[[nodiscard]] std::vector<Standings> run_courses(std::vector<Course> courses, const std::vector<Contender>& contenders,
                                                 const Settings& settings, Logbook& logbook);

}  // namespace pagewarm::race
