#pragma once

#include <algorithm>
#include <functional>
#include <map>
#include <string>
#include <vector>

#include "tools/bench/fetcher.h"

namespace pagewarm::bench {

/// Answers on a clock of its own, so that minutes of reading take no time.
class SimulatedServer final : public Fetcher {
 public:
  struct Request {
    std::string address;
    std::size_t reader;
    bool read_ahead;
    Duration at;
  };

  std::function<Duration(const Fetch&)> delay = [](const Fetch&) { return 100ms; };
  std::function<std::optional<Failure>(const Fetch&)> failure = [](const Fetch&) { return std::nullopt; };
  std::vector<Request> requests;

  void start(const Fetch& fetch) override {
    requests.push_back({fetch.page->address, fetch.reader, fetch.read_ahead, elapsed()});
    const Duration takes = delay(fetch);
    due_.emplace(now_ + takes, Fetched{fetch, now_, now_ + takes / 2, now_ + takes, 1000, failure(fetch)});
  }

  std::vector<Fetched> wait(TimePoint until) override {
    now_ = std::max(now_, due_.empty() ? until : std::min(until, due_.begin()->first));
    std::vector<Fetched> ended;
    while (!due_.empty() && due_.begin()->first <= now_) ended.push_back(due_.extract(due_.begin()).mapped());
    return ended;
  }

  void abandon() override { due_.clear(); }
  [[nodiscard]] TimePoint now() const override { return now_; }
  [[nodiscard]] Duration elapsed() const { return now_.time_since_epoch(); }

 private:
  TimePoint now_;
  std::multimap<TimePoint, Fetched> due_;
};

/// Their pages are "0/0", "0/1" and so on.
inline std::vector<SharedChapter> numbered_chapters(int chapters, int pages) {
  std::vector<SharedChapter> made;
  for (int number = 0; number < chapters; ++number) {
    Chapter chapter;
    for (int page = 0; page < pages; ++page) chapter.push_back({std::to_string(number) + "/" + std::to_string(page)});
    made.push_back(std::make_shared<const Chapter>(chapter));
  }
  return made;
}

}  // namespace pagewarm::bench
