#include "readahead/naming/chapter_order.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <map>
#include <string>
#include <tuple>

#include "readahead/naming/label.h"
#include "readahead/naming/sequences.h"

namespace pagewarm::naming {
namespace {

using Labels = std::span<const Label* const>;

/// Within a volume: its prologue, the whole volume as one file, its chapters, then its extras.
Section stretch_in_volume(const Label& label) { return label.chapter ? Section::body : label.within; }

std::string chapter_key(const Label& label) {
  std::string key(1, static_cast<char>(label.section));
  for (const std::string* field : {&label.sequence, &label.season.place, &label.volume.place, &label.subvolume.key}) {
    append_field(key, *field);
  }
  key += static_cast<char>(stretch_in_volume(label));
  append_field(key, label.chapter.key);
  append_field(key, label.letter);
  key += static_cast<char>(label.within);
  for (const std::string* field : {&label.part.key, &label.last.key, &label.copy.key, &label.subtitle, &label.whole}) {
    append_field(key, *field);
  }
  return key;
}

bool same_sequence(const Label& a, const Label& b) { return a.section == b.section && a.sequence == b.sequence; }

/// Whether the two labels' innermost numbers count the same thing.
bool same_count(const Label& a, const Label& b) {
  if (!same_sequence(a, b) || bool(a.chapter) != bool(b.chapter) || a.season.place != b.season.place) return false;
  if (!a.chapter) return a.volume.number && b.volume.number;
  return !a.volume.number || !b.volume.number || a.volume.number == b.volume.number;
}

bool is_copy(const Label& of, const Label& other) {
  if (of.is_numbered() != other.is_numbered()) return false;
  if (!of.is_numbered()) return of.title.empty() ? of.whole == other.whole : of.title == other.title;
  const auto place = [](const Label& label) {
    return std::tie(label.innermost(), label.subvolume, label.last, label.letter, label.part);
  };
  if (place(of) != place(other) || !same_count(of, other)) return false;
  // An episode's number is its alone, and a name may say anything after it.
  if (of.medium == Medium::video && other.medium == Medium::video)
    return of.says_chapter || of.subtitle_numbers == other.subtitle_numbers;
  if (of.within != other.within || of.subtitle_numbers != other.subtitle_numbers) return false;
  if (of.copy && other.copy && of.copy != other.copy) return false;
  // A volume may be reprinted in any year. An issue is not.
  if (of.chapter && of.year != 0 && other.year != 0 && of.year != other.year) return false;
  // Two groups translate one title in two ways, but one group's two titles are two chapters.
  return of.subtitle == other.subtitle || of.subtitle.empty() || of.source != other.source;
}

bool is_whole_volume(const Label& label) {
  return label.volume.number && !label.chapter && !label.subvolume && !label.part && label.within == Section::body;
}

bool is_inside_volume(const Label& volume, const Label& other) {
  return is_whole_volume(volume) && other.chapter && same_sequence(volume, other) &&
         volume.season.place == other.season.place && volume.volume.number == other.volume.number;
}

/// The chapters that name a volume are that volume again if they start where it does, or are several with more volumes
/// to come. Otherwise they are what has come out since.
void find_volumes_in_chapters(std::span<Label* const> ordered) {
  double last_chapter = 0;
  for (std::size_t at = 0; at < ordered.size(); ++at) {
    Label& label = *ordered[at];
    if (label.chapter) last_chapter = label.chapter.value;
    if (!is_whole_volume(label) || (at > 0 && is_copy(*ordered[at - 1], label))) continue;
    std::size_t first = at + 1;
    while (first < ordered.size() && is_copy(label, *ordered[first])) ++first;
    std::size_t end = first;
    while (end < ordered.size() && is_inside_volume(label, *ordered[end])) ++end;
    if (end == first) continue;
    const bool starts_volume = ordered[first]->chapter.value <= std::floor(last_chapter) + 1;
    const bool volumes_go_on = end < ordered.size() && is_whole_volume(*ordered[end]);
    for (Label* copy : ordered.subspan(at, first - at)) {
      copy->also_in_chapters = starts_volume || (end - first > 1 && volumes_go_on);
    }
  }
}

/// Whether `next` is more of what `current` is part of. Its series says so, or else its number.
bool continues(const Label& current, const Label& next, bool one_series) {
  const bool same_series = current.series == next.series;
  const auto& [shorter, longer] = std::minmax(current.series, next.series);
  const bool same_start = same_series || (!shorter.empty() && longer.starts_with(shorter));
  if (!current.is_numbered() || !next.is_numbered() || current.section != next.section) {
    if (shorter.empty() && !one_series) return false;
    return current.section == Section::body && next.section == Section::body ? same_series : same_start;
  }
  if (current.sequence == next.sequence) {
    return same_series || shorter.empty() || goes_straight_on(current, next) || (current.season.number && same_start);
  }
  // A magazine numbers each year's issues anew. A relaunch does so after many years.
  return same_series && (goes_straight_on(current, next) || next.edition == current.edition + 1);
}

/// Finds what comes next among labels in reading order.
class Linker {
 public:
  Linker(Labels ordered, bool one_series)
      : one_series_(one_series),
        // Beside "2-1", the name "1-3" is the third part of chapter 1, and not chapters 1 to 3.
        dashes_are_ranges_(std::ranges::none_of(
            ordered, [](const Label* label) { return label->last && label->last <= label->innermost(); })) {}

  /// Calls `link(label, next)` for each of `ordered` that has a next among them.
  template <class Callback>
  void link_all(Labels ordered, Callback link) const {
    constexpr std::size_t max_passed_over = 2048;
    for (std::size_t at = ordered.size(), next = at; at-- > 0;) {
      const Label& current = *ordered[at];
      // Copies share their next, which spares each a walk over the others.
      if (at + 1 == ordered.size() || !is_copy(current, *ordered[at + 1]) || !is_copy(*ordered[at + 1], current)) {
        next = at + 1;
        while (next < std::min(ordered.size(), at + max_passed_over) && passes_over(current, ordered.subspan(next))) {
          ++next;
        }
      }
      if (next < ordered.size() && continues(current, *ordered[next], one_series_)) link(current, *ordered[next]);
    }
  }

 private:
  /// Whether the reader of `current` has the first of `rest` in another form.
  [[nodiscard]] bool passes_over(const Label& current, Labels rest) const {
    constexpr std::size_t max_looked_at = 16;
    const Label& next = *rest.front();
    if (is_copy(current, next) || holds(current, next)) return true;
    if (current.also_in_chapters ? is_inside_volume(current, next) : current.chapter && next.also_in_chapters) {
      return true;
    }
    if (next.omnibus && !current.omnibus && !same_sequence(current, next) && current.is_numbered()) return true;
    return is_range(next) && same_count(current, next) && next.innermost() <= end_of(current) &&
           std::ranges::any_of(rest.first(std::min(rest.size(), max_looked_at)).subspan(1),
                               [&](const Label* single) { return holds(next, *single); });
  }

  [[nodiscard]] bool is_range(const Label& label) const {
    return dashes_are_ranges_ && label.last && label.medium != Medium::audio;  // A track may be "05-99 Boats".
  }
  [[nodiscard]] const Number& end_of(const Label& label) const {
    return is_range(label) ? label.last : label.innermost();
  }

  [[nodiscard]] bool holds(const Label& range, const Label& other) const {
    if (!is_range(range) || !same_count(range, other)) return false;
    return other.innermost() >= range.innermost() && end_of(other) <= range.last;
  }

  const bool one_series_, dashes_are_ranges_;
};

template <class KeyOf>
std::vector<std::size_t> sorted_by(std::span<const Label> labels, std::span<const std::string_view> names, KeyOf key) {
  std::vector<std::string> keys;
  keys.reserve(labels.size());
  for (const Label& label : labels) keys.push_back(std::invoke(key, label));
  return sorted_positions(keys, names);
}

}  // namespace

ChapterOrder order_chapters(std::span<const std::string_view> names) {
  std::vector<Label> labels = read_labels(names);
  const bool one_series = assign_sequences(labels);
  const std::vector<std::size_t> by_number = sorted_by(labels, names, chapter_key);
  // Different series are listed alphabetically, but each is still read by its numbers.
  ChapterOrder order{one_series ? by_number : sorted_by(labels, names, &Label::whole), std::vector<Link>(names.size())};

  std::vector<std::uint32_t> places(names.size());
  for (std::uint32_t place = 0; place < places.size(); ++place) places[order.positions[place]] = place;
  const auto place_of = [&](const Label& label) { return places[&label - labels.data()]; };
  const auto link = [&](const Label& label, const Label& next) { order.links[place_of(label)].next = place_of(next); };

  std::vector<Label*> ordered;
  ordered.reserve(labels.size());
  for (const std::size_t position : by_number) {
    Label& label = labels[position];
    if (!ordered.empty() && is_copy(*ordered.back(), label)) {
      order.links[place_of(*ordered.back())].copy = place_of(label);
    }
    ordered.push_back(&label);
  }
  find_volumes_in_chapters(ordered);

  // First within each series, so that other names in between end none. Then whatever goes straight on comes first.
  const Linker linker(ordered, one_series);
  std::map<std::string_view, std::vector<const Label*>> by_series;
  for (const Label* label : ordered) by_series[label->series].push_back(label);
  for (const auto& [series, its_labels] : by_series) linker.link_all(its_labels, link);
  linker.link_all(ordered, link);
  return order;
}

}  // namespace pagewarm::naming
