#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "base/time.h"
#include "tools/bench/catalogue.h"

namespace pagewarm::bench {

struct Fetch {
  const Page* page = nullptr;  ///< Lasts until the fetch ends or is abandoned.
  std::size_t reader = 0;
  std::size_t turn = 0;  ///< Which of that reader's pages it is.
  bool read_ahead = true;
};

struct Failure {
  std::string cause;         ///< Safe to print, and the same for every page that fails this way.
  bool turned_away = false;  ///< Nothing is at the address, or it refuses the password.
};

struct Fetched {
  Fetch fetch;
  TimePoint started, first_byte, ended;
  std::uint64_t bytes = 0;
  std::optional<Failure> failure;
};

/// Fetches many pages at once, and keeps the clock that they are timed by. One thread.
class Fetcher {
 public:
  virtual ~Fetcher() = default;

  virtual void start(const Fetch& fetch) = 0;
  /// The fetches that have ended. It returns once there is one, at `until`, or for no reason.
  virtual std::vector<Fetched> wait(TimePoint until) = 0;
  /// Forgets the fetches in flight.
  virtual void abandon() = 0;
  [[nodiscard]] virtual TimePoint now() const { return Clock::now(); }
};

}  // namespace pagewarm::bench
