#include "readahead/naming/sequences.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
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

/// While chapter numbers run on, one that names no volume goes between its neighbours; where they start again in each
/// volume, it is taken for the newest. Seasons go likewise.
void place_together(std::span<Label* const> labels, Which which) {
  std::map<Number, Number> starts, level_by_start;
  std::set<Number> held{Number()};
  Number loose_start;
  bool restarts = false, has_first_level = false;
  for (const Label* label : labels) {
    const Number &level = (label->*which).number, &number = held_number(*label, which);
    has_first_level |= level && level.value <= 1;
    if (!number) continue;
    Number& start = level ? starts[level] : loose_start;
    if (!start || number < start) start = number;
    if (level) held.insert(number);
  }
  const Number& end = *held.rbegin();
  for (const auto& [level, start] : starts) {
    restarts |=
        (level.value > 1 && start.value <= 1) || (!level_by_start.empty() && start <= level_by_start.rbegin()->first);
    level_by_start.try_emplace(start, level);
  }
  // Beside one season's episodes, a number that is new and not far off is of that season.
  const bool loose_fit = loose_start.value > 1 && loose_start.value <= 2 * end.value + 2 &&
                         !held.contains(loose_start) && labels[0]->medium != Medium::print;
  if (which == &Label::season && starts.size() <= 1) restarts = starts.empty() || (restarts && !loose_fit);
  // A first season is often not called one until there is a second.
  const bool loose_come_first = restarts && !has_first_level && (which == &Label::season || loose_start.value <= 1);
  for (Label* label : labels) {
    Level& level = label->*which;
    const Number& number = held_number(*label, which);
    const auto later = level_by_start.upper_bound(number);
    if (level.number || !number || loose_come_first) {
      level.place = level.number.key;
    } else {
      level.place = restarts || number > end ? after_every_number
                                             : (later == level_by_start.begin() ? later : std::prev(later))->second.key;
    }
  }
}

void place_at(std::span<Label> labels, Which which) {
  std::map<std::tuple<Section, std::string, std::string>, std::vector<Label*>> together;
  for (Label& label : labels) together[{label.section, label.sequence, label.season.place}].push_back(&label);
  for (const auto& [key, group] : together) place_together(group, which);
}

/// The numbered labels that share a title.
using Titled = std::vector<Label*>;

std::string numbers_key(const Label& label) {
  return joined_key({label.season.number.key, label.volume.number.key, label.chapter.key});
}

/// The numbers of the sequence that most of a folder belongs to.
struct Taken {
  std::set<std::string> keys;
  std::set<double> values;
};

bool continues_sequence(const Label& first, const Taken& taken, const Titled& titled) {
  const auto count = [&](auto&& test) { return static_cast<std::size_t>(std::ranges::count_if(titled, test)); };
  const auto is_near = [&](const Label* one) {
    return taken.values.lower_bound(one->innermost().value - 1) != taken.values.upper_bound(one->innermost().value + 1);
  };
  const Label& label = *titled.front();
  const std::size_t repeated = count([&](const Label* one) { return taken.keys.contains(numbers_key(*one)); });
  // "Bonus Chapter 10.5" is numbered with the chapters; "Side Story 1" starts again.
  const bool lies_inside = repeated == 0 && first.chapter && label.chapter.value > std::max(*taken.values.begin(), 1.0);
  if (label.section != Section::body) return label.section > Section::body && lies_inside;
  const bool says_chapter = count([](const Label* one) { return one->says_chapter; }) * 2 > titled.size();
  // A chapter that lacks the title is a copy and not a spin-off, even if its number is taken.
  if (says_chapter && (label.title.empty() || first.title.empty()) && titled.size() == 1) return true;
  if (repeated * 2 >= titled.size()) return false;
  // Volumes are reprinted in any year, but a magazine numbers each year's issues anew.
  const bool other_year = label.edition != 0 && first.edition != 0 && label.edition != first.edition;
  if (other_year && label.chapter && titled.size() > 1) return count(is_near) > 0;
  if (says_chapter || is_spelt_alike(label.title, first.title) || titled.size() > 1) return true;
  return taken.keys.size() > 1 && (is_near(&label) || label.volume.number.value > *taken.values.rbegin());
}

/// Numbers that mostly count up by one, and never repeat, are no accident, whatever the titles.
bool counts_up(std::span<const Label> labels) {
  std::set<double> values;
  for (const Label& label : labels) {
    if (label.section != Section::body) continue;
    if (!label.is_numbered() || label.dated || !values.insert(label.innermost().value).second) return false;
  }
  const auto steps = std::ranges::count_if(values, [&](double value) { return values.contains(value + 1); });
  return values.size() > 1 && steps * 2 >= std::ssize(values) - 1;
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

Number number_from(double value) { return number_of({.text = fmt::format("{:.0f}", value)}); }

/// Where the numbers start again each year, as in "12-1986" and "01-1987", the year is a season. A year in brackets may
/// be a reprint's, so one early number does not show that.
void separate_years(const Titled& titled) {
  std::map<int, std::set<double>> by_year;
  for (const Label* label : titled) {
    if (label->year == 0 || !label->chapter || label->season.number || label->volume.number) return;
    by_year[label->year].insert(label->chapter.value);
  }
  const auto starts_again = [&](const auto& earlier, const auto& later) {
    const std::set<double>&before = earlier.second, &after = later.second;
    if (std::ranges::count_if(after, [&](double value) { return before.contains(value); }) >= 2) return true;
    if (*before.rbegin() <= *after.begin()) return false;
    return !titled.front()->year_is_tag || (later.first == earlier.first + 1 && *after.rbegin() + 1 < *before.begin());
  };
  if (std::ranges::adjacent_find(by_year, starts_again) == by_year.end()) return;
  for (Label* label : titled) label->season.number = number_from(label->year);
}

/// Beside "S02E02", the number 203 is the season and the episode run together. Beside "S01E99", 101 is not.
void separate_seasons(std::span<Label> labels) {
  constexpr double per_season = 100, most_episodes = 50;
  std::map<double, bool> is_short;
  for (const Label& label : labels) {
    const Number& season = label.season.number;
    is_short.try_emplace(season.value, season.value > 0).first->second &= label.chapter.value <= most_episodes;
  }
  for (Label& label : labels) {
    const double season = std::floor(label.chapter.value / per_season);
    if (label.medium != Medium::video || label.season.number || !is_short[season]) continue;
    label.season.number = number_from(season);
    label.chapter = number_from(label.chapter.value - season * per_season);
    label.says_chapter = true;
  }
}

/// Joins to the largest of `titles` those that go on with its numbers.
void join_main_sequence(std::span<Label> labels, std::vector<Titled> titles, bool all_count_up) {
  std::ranges::sort(titles, {}, [](const Titled& each) {
    return std::tuple(each[0]->section != Section::body, -std::ssize(each), each[0]->section, each[0]->sequence);
  });
  Label& first = *titles[0][0];
  // Extras are beside something; with nothing else there, the word is the end of a title.
  if (first.section == Section::extras) first.section = Section::body;
  Taken taken;
  for (const Titled& titled : titles) {
    const bool counts_on = all_count_up && titled[0]->section == Section::body && titled[0]->edition == 0;
    if (titled[0] != &first && !counts_on && !continues_sequence(first, taken, titled)) continue;
    for (Label* label : titled) {
      std::tie(label->sequence, label->section) = std::tie(first.sequence, first.section);
      taken.keys.insert(numbers_key(*label));
      taken.values.insert(label->innermost().value);
    }
  }
  // A name that gives no series belongs to the main one. If that has no name either, nor do the folder's extras.
  for (Label& label : labels) {
    if (label.series.empty() || (first.series.empty() && label.section != Section::body)) label.series = first.series;
  }
}

}  // namespace

bool assign_sequences(std::span<Label> labels) {
  drop_unlikely(labels, &Label::season);
  drop_unlikely(labels, &Label::volume);
  separate_seasons(labels);

  std::map<std::pair<Section, std::string>, Titled> by_title;
  for (Label& label : labels) {
    label.sequence = joined_key({label.title, label.edition == 0 ? "" : std::to_string(label.edition)});
    if (label.is_numbered()) by_title[{label.section, label.sequence}].push_back(&label);
  }
  std::vector<Titled> titles;
  for (auto& [title, titled] : by_title) {
    // A title's first label stands for it, so which is first must not depend on the order of the listing.
    std::ranges::sort(titled, {}, [](const Label* label) { return numbers_key(*label) + label->whole; });
    separate_years(titles.emplace_back(std::move(titled)));
  }
  const bool all_count_up = counts_up(labels), one_series = all_count_up || is_one_series(labels);
  if (one_series && !titles.empty()) join_main_sequence(labels, std::move(titles), all_count_up);
  place_at(labels, &Label::season);
  place_at(labels, &Label::volume);
  return one_series;
}

}  // namespace pagewarm::naming
