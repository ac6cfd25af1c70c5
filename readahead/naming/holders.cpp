#include "readahead/naming/holders.h"

#include <algorithm>
#include <cstddef>
#include <iterator>
#include <map>
#include <string>
#include <tuple>
#include <vector>

namespace pagewarm::naming {
namespace {

using Level = Holder Label::*;

void drop_unlikely(std::span<Label> labels, Level level) {
  std::size_t numbered = 0, held = 0;
  std::map<Number, Number> holder_of;
  bool chapters_repeat = false;
  for (const Label& label : labels) {
    if (label.is_numbered() && label.section == Section::body) ++numbered;
    const Number& holder = (label.*level).number;
    if (!holder) continue;
    ++held;
    if (label.chapter) chapters_repeat |= holder_of.try_emplace(label.chapter, holder).first->second != holder;
  }
  for (Label& label : labels) {
    const Holder::Trust trust = (label.*level).trust;
    const bool unlikely = (trust == Holder::Trust::trailing && held * 2 <= numbered) ||
                          (trust == Holder::Trust::doubtful && (held < numbered || !chapters_repeat));
    if (unlikely) label.*level = {};
  }
}

/// The number that a label has inside its holder at `level`.
const Number& held_number(const Label& label, Level level) {
  return label.chapter || level == &Label::volume ? label.chapter : label.volume.number;
}

/// Where each holder's numbers start and end.
class Spans {
 public:
  Spans(std::span<Label* const> labels, Level level) : of_seasons_(level == &Label::season) {
    std::map<Number, Number> starts;
    for (const Label* label : labels) {
      const Number &holder = (label->*level).number, &number = held_number(*label, level);
      if (holder) has_first_holder_ |= holder.value <= 1;
      if (!number) continue;
      Number& start = holder ? starts[holder] : loose_start_;
      if (!start || number < start) start = number;
      if (holder) end_ = std::max(end_, number);
    }
    for (const auto& [holder, start] : starts) {
      restarts_ |= (holder.value > 1 && start.value <= 1) || (!by_start_.empty() && start <= by_start_.rbegin()->first);
      by_start_.try_emplace(start, holder);
    }
  }

  /// For a number that names no holder.
  [[nodiscard]] std::string place_of(const Number& number) const {
    // A first season is often not called one until there is a second.
    if (restarts_ && !has_first_holder_ && (of_seasons_ || loose_start_.value <= 1)) return "";
    if (restarts_ || number > end_) return std::string(after_every_number);
    const auto later = by_start_.upper_bound(number);
    return (later == by_start_.begin() ? later : std::prev(later))->second.key;
  }

 private:
  bool of_seasons_;
  std::map<Number, Number> by_start_;
  Number end_, loose_start_;
  bool restarts_ = false, has_first_holder_ = false;
};

void place_at(std::span<Label> labels, Level level) {
  std::map<std::tuple<Section, std::string, std::string>, std::vector<Label*>> together;
  for (Label& label : labels) together[{label.section, label.run, label.season.place}].push_back(&label);
  for (const auto& [key, group] : together) {
    const Spans spans(group, level);
    for (Label* label : group) {
      Holder& holder = label->*level;
      const Number& number = held_number(*label, level);
      holder.place = holder.number || !number ? holder.number.key : spans.place_of(number);
    }
  }
}

}  // namespace

void drop_unlikely_holders(std::span<Label> labels) {
  drop_unlikely(labels, &Label::season);
  drop_unlikely(labels, &Label::volume);
}

void place_holders(std::span<Label> labels) {
  place_at(labels, &Label::season);
  place_at(labels, &Label::volume);
}

}  // namespace pagewarm::naming
