#pragma once

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "readahead/plan/neighbours.h"

namespace pagewarm::plan {

/// Scripts what other programs read, and plays it to `Neighbours` on a simulated clock. Times count from the start, and
/// each pattern returns when it ends.
class Traffic {
 public:
  struct Storage {
    Duration open = 1ms, seek = 1ms;
  };

  explicit Traffic(Storage storage) : storage_(storage) {}

  /// An open and `reads` reads, `apart` from one another. `page` is empty for an archive.
  Duration fetch(Duration at, const std::string& chapter, const std::string& page = "", int reads = 1,
                 Duration apart = 5ms) {
    const Duration opened = at + storage_.open;
    at = opened + storage_.seek;
    script_.emplace(at, Step{chapter, page, TimePoint(opened)});
    for (int read = 1; read < reads; ++read) read_on(at += apart, chapter, page);
    return at;
  }
  void read_on(Duration at, const std::string& chapter, const std::string& page = "") {
    script_.emplace(at, Step{chapter, page});
  }
  void list(Duration at, const std::string& folder) { script_.emplace(at, Step{.chapter = folder, .lists = true}); }

  /// A browser that keeps two pages ahead, on a service that opens a file for each page, or the archive anew.
  Duration turn_pages(Duration at, const std::string& chapter, int pages, Duration think) {
    std::vector<Duration> arrives;
    for (int shown = 0; shown < pages; ++shown) {
      for (int next = static_cast<int>(arrives.size()); next < std::min(shown + 3, pages); ++next) {
        arrives.push_back(fetch(at + next * 1us, chapter, chapter.ends_with(".cbz") ? "" : page_name(next + 1), 2));
      }
      at = std::max(at, arrives[shown]) + think;
    }
    return at;
  }

  /// Kavita and calibre: all of an archive at once.
  Duration extract(Duration at, const std::string& archive) { return fetch(fetch(at, archive), archive, "", 40); }

  void play_until(Duration end) {
    for (; now_ < end; now_ += 250ms) {
      for (; !script_.empty() && script_.begin()->first < now_ + 250ms; script_.erase(script_.begin())) {
        play(TimePoint(script_.begin()->first), script_.begin()->second);
      }
      if (!neighbours.is_at_rest()) note(neighbours.advance(TimePoint(now_ + 250ms)));
    }
  }
  void play_all() { play_until((script_.empty() ? now_ : script_.rbegin()->first) + 15s); }

  /// The chapters that readers are in now, with that reach.
  [[nodiscard]] std::multiset<std::string> reading(Reach reach = Reach::onward) const {
    std::multiset<std::string> chapters;
    for (const auto& [reader, move] : readers) {
      if (move.reach == reach) chapters.insert(move.chapter);
    }
    return chapters;
  }
  /// How many chapters ever earned at least `reach`.
  [[nodiscard]] std::size_t ever(Reach reach) const {
    return std::ranges::count_if(furthest, [&](const auto& each) { return each.second >= reach; });
  }

  static std::string page_name(int page) { return fmt::format("{}.jpg", page); }

  Neighbours neighbours;
  std::map<std::uint64_t, Neighbours::Move> readers;
  std::map<std::string, Reach> furthest;
  std::vector<Sweep> sweeps;
  int begun = 0;

 private:
  struct Step {
    std::string chapter, page;
    std::optional<TimePoint> opened;
    bool lists = false;
  };

  void play(TimePoint at, const Step& step) {
    if (step.lists) return neighbours.listed(step.chapter, at);
    note(neighbours.read({step.chapter, step.page, step.opened}, at));
  }
  void note(const Neighbours::Verdict& verdict) {
    begun += verdict.began ? 1 : 0;
    for (const Neighbours::Move& move : verdict.moves) {
      readers[move.reader] = move;
      furthest[move.chapter] = std::max(furthest[move.chapter], move.reach);
    }
    for (const std::uint64_t reader : verdict.dropped) readers.erase(reader);
    if (verdict.sweep) sweeps.push_back(*verdict.sweep);
  }

  Storage storage_;
  std::multimap<Duration, Step> script_;
  Duration now_{};
};

inline constexpr Traffic::Storage fast_disk{50us, 100us}, busy_nas{4ms, 60ms}, distant_nas{80ms, 400ms};

}  // namespace pagewarm::plan
