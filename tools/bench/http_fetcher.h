#pragma once

#include <map>
#include <memory>
#include <string>

#include "tools/bench/fetcher.h"

namespace pagewarm::bench {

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
