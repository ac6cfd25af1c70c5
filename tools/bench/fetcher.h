#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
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
  std::string cause;     ///< Safe to print, and the same for every page that fails this way.
  bool refused = false;  ///< Nothing is at the address, or it refuses the password.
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

/// Reads pages with plain `open` and `pread`, as a neighbouring service does, so that a watching daemon sees them.
/// Each read has a thread of its own, which is left behind if the storage never answers.
class FileFetcher final : public Fetcher {
 public:
  explicit FileFetcher(Duration timeout);

  void start(const Fetch& fetch) override;
  std::vector<Fetched> wait(TimePoint until) override;
  void abandon() override { in_flight_.clear(); }

 private:
  struct Inbox;

  Duration timeout_;
  std::shared_ptr<Inbox> inbox_;
  std::map<std::uint64_t, Fetched> in_flight_;  ///< By ticket, so the oldest is first.
  std::uint64_t tickets_ = 0;
};

/// GETs over kept connections. It follows no redirect and uses no proxy, since either would be measured as the server.
class HttpFetcher final : public Fetcher {
 public:
  struct Options {
    std::string user, password;
    std::size_t connections = 1;
    Duration timeout = 90s;
  };

  explicit HttpFetcher(Options options);
  ~HttpFetcher() override;

  void start(const Fetch& fetch) override;
  std::vector<Fetched> wait(TimePoint until) override;
  void abandon() override;

 private:
  class Transfer;

  std::vector<Fetched> advance();

  Options options_;
  std::unique_ptr<void, void (*)(void*)> multi_;
  std::map<void*, std::unique_ptr<Transfer>> transfers_;
};

}  // namespace pagewarm::bench
