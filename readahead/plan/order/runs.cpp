#include "readahead/plan/order/runs.h"

#include <algorithm>
#include <cstddef>
#include <map>
#include <set>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

namespace pagewarm::plan::order {
namespace {

/// The numbered labels that share a title.
using Titled = std::vector<Label*>;
using Titles = std::map<std::tuple<Section, std::string, std::string>, Titled>;

std::string numbers_key(const Label& label) {
  std::string key;
  for (const Number* number : {&label.season.number, &label.volume.number, &label.chapter})
    append_field(key, number->key);
  return key;
}

/// The run that most of a folder belongs to.
class MainRun {
 public:
  explicit MainRun(const Titled& titled) : first_(*titled.front()) {
    // Extras are beside something; with nothing else there, the word is the end of a title.
    if (first_.section == Section::extras) titled.front()->section = Section::body;
    add(titled);
  }

  void add(const Titled& titled) {
    for (Label* label : titled) {
      label->run = first_.run;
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
    const bool other_year = !label.edition.empty() && !first_.edition.empty() && label.edition != first_.edition;
    if (other_year && label.chapter && titled.size() > 1) return false;
    if (says_chapter || label.title == first_.title || titled.size() > 1) return true;
    const double value = label.innermost().value;
    const auto near = values_.lower_bound(value - 1);
    return taken_.size() > 1 && near != values_.end() && *near <= value + 1;
  }

 private:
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

/// Numbers that count up without a gap or a repeat are no accident, whatever the titles.
bool counts_up(std::span<const Label> labels) {
  std::vector<double> values;
  for (const Label& label : labels) {
    if (label.section != Section::body) continue;
    if (!label.is_numbered()) return false;
    values.push_back(label.innermost().value);
  }
  constexpr double first_year = 1900;
  std::ranges::sort(values);
  const auto breaks = [](double a, double b) { return b != a + 1; };
  return values.size() >= 3 && values.back() < first_year && std::ranges::adjacent_find(values, breaks) == values.end();
}

bool is_one_series(std::span<const Label> labels, const Titles& titles) {
  std::size_t like_chapters = 0;
  for (const Label& label : labels) {
    const auto titled = titles.find({label.section, label.title, label.edition});
    const bool shares_title = titled != titles.end() && titled->second.size() > 1;
    const bool has_keyword = label.says_chapter || label.volume.number || label.season.number;
    if (shares_title || has_keyword || label.section != Section::body) ++like_chapters;
  }
  return like_chapters * 2 >= labels.size();
}

void join_main_run(const Titles& titles, bool all_count_up) {
  std::vector<const Titled*> by_size;
  for (const auto& [title, titled] : titles) by_size.push_back(&titled);
  std::ranges::stable_sort(by_size, std::greater{}, [](const Titled* titled) {
    return std::pair(titled->front()->section == Section::body, titled->size());
  });
  if (by_size.empty()) return;
  MainRun run(*by_size.front());
  for (const Titled* titled : std::span(by_size).subspan(1)) {
    if ((all_count_up && titled->front()->section == Section::body) || run.is_continued_by(*titled)) run.add(*titled);
  }
}

}  // namespace

void assign_runs(std::span<Label> labels) {
  Titles titles;
  for (Label& label : labels) {
    append_field(label.run, label.title);
    label.run += label.edition;
    if (label.is_numbered()) titles[{label.section, label.title, label.edition}].push_back(&label);
  }
  // A title's first label stands for it, so which is first must not depend on the order of the listing.
  for (auto& [title, titled] : titles)
    std::ranges::sort(titled, {}, [](const Label* label) { return numbers_key(*label); });

  const bool all_count_up = counts_up(labels);
  if (all_count_up || is_one_series(labels, titles)) return join_main_run(titles, all_count_up);
  for (Label& label : labels) {
    label.run = label.whole;
    label.section = Section::body;
  }
}

}  // namespace pagewarm::plan::order
