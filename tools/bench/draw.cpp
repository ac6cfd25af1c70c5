#include "tools/bench/draw.h"

#include <algorithm>
#include <map>
#include <memory>
#include <random>
#include <utility>

namespace pagewarm::bench {
namespace {

/// Each place's position in its folder, from the top down. Trails compare in reading order.
using Trail = std::vector<std::size_t>;

struct Drawn {
  Trail trail;
  SharedChapter chapter;
};

/// The next in the same folder, or the first in the next volume's.
bool may_follow(const Trail& earlier, const Trail& later) {
  const auto [from, to] = std::ranges::mismatch(earlier, later);
  if (from == earlier.end() || to == later.end() || *to != *from + 1) return false;
  const bool other_series = from == earlier.begin() && earlier.size() > 1;
  return !other_series && std::all_of(to + 1, later.end(), [](std::size_t position) { return position == 0; });
}

/// The part of the library that has been looked into, less what has been drawn.
class Walk {
 public:
  Walk(Catalogue& catalogue, const DrawOptions& options)
      : catalogue_(catalogue), options_(options), random_(options.seed) {}

  Result<Draw> run() {
    // Where few folders hold pages, as in a home folder named by mistake, the search has to end somewhere.
    const std::size_t most_looks = 1000 + 10 * options_.chapters;
    Node top;
    while (drawn_.size() < options_.chapters && !top.is_spent() && draw_.looks < most_looks) {
      Trail trail;
      if (const Result<> walked = descend(top, trail); !walked) return fail(walked.error());
      if (options_.on_progress) options_.on_progress(drawn_.size());
    }
    put_later_chapters_first();
    for (Drawn& each : drawn_) draw_.chapters.push_back(std::move(each.chapter));
    return std::move(draw_);
  }

 private:
  struct Node {
    std::string key;
    std::size_t position = 0;
    bool looked = false;
    std::vector<Node> inside;

    [[nodiscard]] bool is_spent() const { return looked && inside.empty(); }
  };

  Result<> descend(Node& node, Trail& trail) {
    if (!node.looked) {
      if (Result<> looked = look_into(node, trail); !looked) return looked;
    }
    if (node.inside.empty()) return {};
    // A distribution would draw differently with each standard library.
    Node& chosen = node.inside[random_() % node.inside.size()];
    trail.push_back(chosen.position);
    Result<> walked = descend(chosen, trail);
    if (chosen.is_spent()) {
      std::swap(chosen, node.inside.back());
      node.inside.pop_back();
    }
    return walked;
  }

  Result<> look_into(Node& node, const Trail& trail) {
    node.looked = true;
    ++draw_.looks;
    Result<Catalogue::Place> place = catalogue_.look(node.key);
    if (!place) {
      if (trail.empty() || place.error().fault == Fault::timeout) return fail(place.error());
      if (draw_.unreadable++ == 0) draw_.first_problem = place.error().message;
    } else if (!place->pages.empty()) {
      place->pages.resize(std::min(place->pages.size(), options_.pages));
      drawn_.push_back({trail, std::make_shared<const Chapter>(std::move(place->pages))});
    } else if (trail.size() < storage::max_depth) {
      for (std::string& key : place->inside) node.inside.push_back({std::move(key), node.inside.size()});
    }
    return {};
  }

  /// Only chapters that follow one another trade turns. Sorting whole series would give the first rounds and the last
  /// different parts of the library.
  void put_later_chapters_first() {
    std::map<Trail, std::size_t> turn_of;
    for (std::size_t turn = 0; turn < drawn_.size(); ++turn) turn_of[drawn_[turn].trail] = turn;
    for (auto next = turn_of.begin(); next != turn_of.end();) {
      std::vector<std::size_t> turns;
      std::vector<Drawn> row;
      do {
        turns.push_back(next->second);
        row.push_back(std::move(drawn_[next->second]));
        ++next;
      } while (next != turn_of.end() && may_follow(row.back().trail, next->first));
      std::ranges::sort(turns, std::greater{});
      for (std::size_t at = 0; at < turns.size(); ++at) drawn_[turns[at]] = std::move(row[at]);
    }
  }

  Catalogue& catalogue_;
  const DrawOptions& options_;
  std::mt19937_64 random_;
  std::vector<Drawn> drawn_;
  Draw draw_;
};

}  // namespace

Result<Draw> draw_chapters(Catalogue& catalogue, const DrawOptions& options) { return Walk(catalogue, options).run(); }

}  // namespace pagewarm::bench
