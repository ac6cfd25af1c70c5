#include "readahead/naming/sequences.h"

#include <algorithm>
#include <cstddef>
#include <iterator>
#include <map>
#include <set>
#include <string>
#include <string_view>
#include <tuple>
#include <utility>
#include <vector>

namespace pagewarm::naming {
namespace {

using Which = Level Label::*;

/// Forgets a season or volume after a chapter's number, unless the other names show that this is how they are written.
/// Most often it is a revision, or part of a subtitle.
void drop_unlikely(std::span<Label> labels, Which which) {
  std::size_t numbered = 0, held = 0;
  std::map<Number, Number> level_of;
  bool chapters_repeat = false;
  for (const Label& label : labels) {
    if (label.is_numbered() && label.section == Section::body) ++numbered;
    const Number& level = (label.*which).number;
    if (!level) continue;
    ++held;
    if (label.chapter) chapters_repeat |= level_of.try_emplace(label.chapter, level).first->second != level;
  }
  for (Label& label : labels) {
    const Level::Confidence confidence = (label.*which).confidence;
    const bool unlikely = (confidence == Level::Confidence::trailing && held * 2 <= numbered) ||
                          (confidence == Level::Confidence::doubtful && (held < numbered || !chapters_repeat));
    if (unlikely) label.*which = {};
  }
}

/// The number that a label has inside its level at `level`.
const Number& held_number(const Label& label, Which which) {
  return label.chapter || which == &Label::volume ? label.chapter : label.volume.number;
}

/// Where each level's numbers start and end.
class Spans {
 public:
  Spans(std::span<Label* const> labels, Which which) : of_seasons_(which == &Label::season) {
    std::map<Number, Number> starts;
    for (const Label* label : labels) {
      const Number &level = (label->*which).number, &number = held_number(*label, which);
      if (level) has_first_level_ |= level.value <= 1;
      if (!number) continue;
      Number& start = level ? starts[level] : loose_start_;
      if (!start || number < start) start = number;
      if (level) end_ = std::max(end_, number);
    }
    for (const auto& [level, start] : starts) {
      restarts_ |= (level.value > 1 && start.value <= 1) || (!by_start_.empty() && start <= by_start_.rbegin()->first);
      by_start_.try_emplace(start, level);
    }
  }

  /// For a number that names no level.
  [[nodiscard]] std::string place_of(const Number& number) const {
    // A first season is often not called one until there is a second.
    if (restarts_ && !has_first_level_ && (of_seasons_ || loose_start_.value <= 1)) return "";
    if (restarts_ || number > end_) return std::string(after_every_number);
    const auto later = by_start_.upper_bound(number);
    return (later == by_start_.begin() ? later : std::prev(later))->second.key;
  }

 private:
  bool of_seasons_;
  std::map<Number, Number> by_start_;
  Number end_, loose_start_;
  bool restarts_ = false, has_first_level_ = false;
};

/// While chapter numbers run on, one that names no volume goes between its neighbours; where they start again in each
/// volume, it is taken for the newest. Seasons go likewise.
void place_at(std::span<Label> labels, Which which) {
  std::map<std::tuple<Section, std::string, std::string>, std::vector<Label*>> together;
  for (Label& label : labels) together[{label.section, label.sequence, label.season.place}].push_back(&label);
  for (const auto& [key, group] : together) {
    const Spans spans(group, which);
    for (Label* label : group) {
      Level& level = label->*which;
      const Number& number = held_number(*label, which);
      level.place = level.number || !number ? level.number.key : spans.place_of(number);
    }
  }
}

/// The numbered labels that share a title.
using Titled = std::vector<Label*>;
using Titles = std::map<std::tuple<Section, std::string_view, int>, Titled>;

std::string numbers_key(const Label& label) {
  std::string key;
  for (const Number* number : {&label.season.number, &label.volume.number, &label.chapter})
    append_field(key, number->key);
  return key;
}

/// The sequence that most of a folder belongs to.
class MainSequence {
 public:
  explicit MainSequence(const Titled& titled) : first_(*titled.front()) {
    // Extras are beside something; with nothing else there, the word is the end of a title.
    if (first_.section == Section::extras) titled.front()->section = Section::body;
    add(titled);
  }

  void add(const Titled& titled) {
    for (Label* label : titled) {
      label->sequence = first_.sequence;
      label->section = first_.section;
      taken_.insert(numbers_key(*label));
      values_.insert(label->innermost().value);
    }
  }

  [[nodiscard]] bool is_continued_by(const Titled& titled) const {
    const auto count = [&](auto&& test) { return static_cast<std::size_t>(std::ranges::count_if(titled, test)); };
    const Label& label = *titled.front();
    const std::size_t repeated = count([&](const Label* one) { return taken_.contains(numbers_key(*one)); });
    if (label.section != Section::body) return repeated == 0 && label.section > Section::body && lies_inside(titled);

    const bool says_chapter = count([](const Label* one) { return one->says_chapter; }) * 2 > titled.size();
    // A chapter that lacks the title is a copy and not a spin-off, even if its number is taken.
    if (says_chapter && (label.title.empty() || first_.title.empty()) && titled.size() == 1) return true;
    if (repeated * 2 >= titled.size()) return false;
    // Volumes are reprinted in any year, but a magazine numbers each year's issues anew.
    const bool other_year = label.edition != 0 && first_.edition != 0 && label.edition != first_.edition;
    if (other_year && label.chapter && titled.size() > 1)
      return std::ranges::any_of(titled, [&](const Label* one) { return is_near(*one); });
    if (says_chapter || label.title == first_.title || titled.size() > 1) return true;
    return taken_.size() > 1 && (is_near(label) || label.volume.number.value > *values_.rbegin());
  }

 private:
  [[nodiscard]] bool is_near(const Label& label) const {
    const auto near = values_.lower_bound(label.innermost().value - 1);
    return near != values_.end() && *near <= label.innermost().value + 1;
  }

  /// "Bonus Chapter 10.5" is numbered with the chapters; "Side Story 1" starts again.
  [[nodiscard]] bool lies_inside(const Titled& titled) const {
    return std::ranges::all_of(titled, [&](const Label* label) {
      return label->chapter.value > std::max(*values_.begin(), 1.0) && first_.chapter;
    });
  }

  const Label& first_;
  std::set<std::string> taken_;
  std::set<double> values_;
};

/// Numbers that mostly count up by one, and never repeat, are no accident, whatever the titles.
bool counts_up(std::span<const Label> labels) {
  std::set<double> values;
  for (const Label& label : labels) {
    if (label.section != Section::body) continue;
    if (!label.is_numbered() || !values.insert(label.innermost().value).second) return false;
  }
  constexpr double first_year = 1900;
  if (values.size() < 2 || *values.rbegin() >= first_year) return false;
  const auto steps = std::ranges::count_if(values, [&](double value) { return values.contains(value + 1); });
  return steps * 2 >= std::ssize(values) - 1;
}

bool is_one_series(std::span<const Label> labels) {
  std::map<std::string_view, std::size_t> names_by_series;
  for (const Label& label : labels) {
    names_by_series[label.series] += label.is_numbered() || label.series != label.title ? 1 : 0;
  }
  const auto like_chapters = std::ranges::count_if(labels, [&](const Label& label) {
    const bool has_keyword = label.says_chapter || label.volume.number || label.season.number;
    return has_keyword || names_by_series[label.series] > 1 || label.section != Section::body;
  });
  return like_chapters * 2 >= std::ssize(labels);
}

/// Where "01 (1986)" and "02 (1986)" are beside "01 (1987)" and "02 (1987)", the year is a season.
void separate_years(const Titled& titled) {
  std::map<std::string, int> year_of_number;
  std::set<std::string> repeated;
  for (const Label* label : titled) {
    if (label->year == 0 || !label->chapter || label->season.number) return;
    const auto [known, is_new] = year_of_number.try_emplace(numbers_key(*label), label->year);
    if (known->second != label->year) repeated.insert(known->first);
  }
  if (repeated.size() < 2) return;
  for (Label* label : titled) label->season.number = number_of({.text = std::to_string(label->year)});
}

/// A name that gives no series belongs to the main one. If that has no name either, nor do the folder's extras.
void name_series(std::span<Label> labels, const std::string& main) {
  for (Label& label : labels) {
    if (label.series.empty() || (main.empty() && label.section != Section::body)) label.series = main;
  }
}

/// Returns the main sequence's series.
std::string join_main_sequence(const Titles& titles, bool all_count_up) {
  std::vector<const Titled*> by_size;
  for (const auto& [title, titled] : titles) by_size.push_back(&titled);
  std::ranges::sort(by_size, {}, [](const Titled* titled) {
    const Label& label = *titled->front();
    return std::tuple(label.section != Section::body, -std::ssize(*titled), label.section,
                      std::string_view(label.sequence));
  });
  if (by_size.empty()) return {};
  MainSequence sequence(*by_size.front());
  for (const Titled* titled : std::span(by_size).subspan(1)) {
    const Label& label = *titled->front();
    if ((all_count_up && label.section == Section::body && label.edition == 0) || sequence.is_continued_by(*titled))
      sequence.add(*titled);
  }
  return by_size.front()->front()->series;
}

}  // namespace

bool assign_sequences(std::span<Label> labels) {
  drop_unlikely(labels, &Label::season);
  drop_unlikely(labels, &Label::volume);

  Titles titles;
  for (Label& label : labels) {
    append_field(label.sequence, label.title);
    if (label.edition != 0) label.sequence += std::to_string(label.edition);
    if (label.is_numbered()) titles[{label.section, label.title, label.edition}].push_back(&label);
  }
  for (auto& [title, titled] : titles) {
    separate_years(titled);
    // A title's first label stands for it, so which is first must not depend on the order of the listing.
    std::ranges::sort(titled, {}, [](const Label* label) { return numbers_key(*label) + label->whole; });
  }
  const bool all_count_up = counts_up(labels), one_series = all_count_up || is_one_series(labels);
  if (one_series) name_series(labels, join_main_sequence(titles, all_count_up));

  place_at(labels, &Label::season);
  place_at(labels, &Label::volume);
  return one_series;
}

}  // namespace pagewarm::naming
