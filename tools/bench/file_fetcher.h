#pragma once

#include <cstdint>
#include <map>
#include <memory>

#include "tools/bench/fetcher.h"

namespace pagewarm::bench {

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

}  // namespace pagewarm::bench
