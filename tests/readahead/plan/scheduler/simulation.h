#pragma once

#include <algorithm>
#include <functional>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "readahead/plan/scheduler.h"

namespace pagewarm::plan {

/// A scheduler in front of a made-up NAS, on a made-up clock. Chapter "A/1" is followed by "A/2".
class Simulation {
 public:
  struct Setup {
    Duration seek = 30ms;
    std::size_t spindles = 2;
    double mb_per_s = 40;
    std::set<std::string> stalling;  ///< Pages, such as "A/1/5", whose first read takes `stall` longer.
    Duration stall = 1500ms;
    std::size_t pages = 16;
    std::uint64_t page_bytes = 600'000;
    bool one_file = false;
    Scheduler::Options options;
  };

  explicit Simulation(Setup setup)
      : scheduler(setup.options), setup_(std::move(setup)), spindles_(setup_.spindles, now) {}

  void open(ReaderId reader, const std::string& chapter, std::size_t page = 0, Reach reach = Reach::onward) {
    go(reader, chapter, page, Position::Kind::opening, reach);
  }

  /// Turns to a page. True if it was warm.
  bool turn(ReaderId reader, const std::string& chapter, std::size_t page) {
    const bool was_warm = is_warm(chapter, page);
    go(reader, chapter, page, Position::Kind::reading, Reach::onward);
    cached_[name_of(chapter, page)] = setup_.page_bytes;
    return was_warm;
  }

  void run_for(Duration span) {
    const TimePoint end = now + span;
    for (decide(); now < end; decide()) {
      TimePoint next = scheduler.is_busy() ? std::min(end, now + 25ms) : end;
      if (!flights_.empty()) next = std::min(next, flights_.begin()->first);
      now = next;
      while (!flights_.empty() && flights_.begin()->first <= now) land();
    }
  }

  void run_until_idle() {
    for (decide(); scheduler.is_busy();) run_for(100ms);
  }

  [[nodiscard]] bool is_warm(const std::string& chapter, std::size_t page) const {
    const auto found = cached_.find(name_of(chapter, page));
    return found != cached_.end() && found->second >= setup_.page_bytes;
  }

  [[nodiscard]] std::vector<std::string> fully_warmed() const {
    std::vector<std::string> chapters;
    for (const auto& [chapter, id] : ids_) {
      std::size_t warm = 0;
      while (is_warm(chapter, warm)) ++warm;
      if (warm == setup_.pages) chapters.push_back(chapter);
    }
    return chapters;
  }

  /// Somebody begins to wait for a page, and never stops.
  void wait_for(const std::string& chapter, std::size_t page) {
    std::ignore = scheduler.wait_began(0, PageId{id_of(chapter), page}, now);
  }

  void evict(const std::string& chapter, std::size_t page) { cached_.erase(name_of(chapter, page)); }
  [[nodiscard]] std::string name_of(PageId page) const { return name_of(names_.at(page.chapter), page.page); }

  TimePoint now = TimePoint() + 1h;
  Scheduler scheduler;
  bool is_failing = false;
  std::vector<std::string> begun;  ///< Pages, in the order that their first bytes were asked for.
  std::vector<Batch> batches;
  std::uint64_t bytes_read = 0;
  std::size_t most_in_flight = 0;
  std::function<void(const Read&)> on_start = [](const Read&) {};
  std::multiset<PageId> busy;

 private:
  struct Flight {
    Read read;
    Outcome outcome;
  };

  static std::string name_of(const std::string& chapter, std::size_t page) {
    return chapter + "/" + std::to_string(page);
  }

  ChapterId id_of(const std::string& chapter) {
    if (!scheduler.ledger().chapters().contains(ids_[chapter])) {
      const std::vector<std::uint64_t> sizes(setup_.pages, setup_.one_file ? setup_.page_bytes : 0);
      ids_[chapter] = scheduler.add_chapter({.page_bytes = sizes, .is_one_file = setup_.one_file}, now);
      names_[ids_[chapter]] = chapter;
    }
    return ids_[chapter];
  }

  void go(ReaderId reader, const std::string& chapter, std::size_t page, Position::Kind kind, Reach reach) {
    scheduler.moved(reader, {{id_of(chapter), page}, kind}, now);
    scheduler.aim(reader, reach, id_of(chapter.substr(0, 2) + std::to_string(std::stoi(chapter.substr(2)) + 1)));
  }

  void decide() {
    for (const Read& read : scheduler.next(now)) {
      on_start(read);
      busy.insert(read.page);
      const Outcome outcome = serve(read);
      flights_.emplace(now + outcome.took, Flight{read, outcome});
    }
    most_in_flight = std::max(most_in_flight, flights_.size());
    for (const Batch& batch : scheduler.take_notices().batches) batches.push_back(batch);
  }

  Outcome serve(const Read& read) {
    const std::string page = name_of(read.page);
    const std::uint64_t size = setup_.page_bytes;
    if (is_failing) return {Outcome::Found::failed, 0, 2ms};
    if (read.step == Step::look) return {Outcome::Found::unsure, 0, 2ms};
    if (read.offset == 0 && cached_[page] >= size) return {Outcome::Found::cached, size, 100us};
    if (read.step == Step::check) return {Outcome::Found::evicted, size, 100us};

    TimePoint done = now;
    if (read.offset == 0) {
      begun.push_back(page);
      TimePoint& spindle = *std::ranges::min_element(spindles_);
      done = spindle = std::max(spindle, now) + setup_.seek;
      if (setup_.stalling.contains(page)) done += setup_.stall;
    }
    const std::uint64_t bytes = std::min(read.length, size - read.offset);
    bytes_read += bytes;
    link_free_at_ = std::max(link_free_at_, now) + from_seconds(static_cast<double>(bytes) / setup_.mb_per_s / 1e6);
    return {Outcome::Found::read, size, std::max(done, link_free_at_) - now};
  }

  void land() {
    const auto [read, outcome] = flights_.extract(flights_.begin()).mapped();
    std::uint64_t& cached = cached_[name_of(read.page)];
    if (outcome.found == Outcome::Found::read) cached = std::max(cached, read.offset + read.length);
    busy.erase(busy.find(read.page));
    scheduler.finished(read, outcome, now);
  }

  Setup setup_;
  std::vector<TimePoint> spindles_;  ///< When each is free.
  TimePoint link_free_at_;
  std::map<std::string, ChapterId> ids_;
  std::map<ChapterId, std::string> names_;
  std::map<std::string, std::uint64_t> cached_;  ///< Bytes from the start.
  std::multimap<TimePoint, Flight> flights_;
};

}  // namespace pagewarm::plan
