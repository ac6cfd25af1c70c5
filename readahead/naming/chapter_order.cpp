#include "readahead/naming/chapter_order.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>
#include <string>
#include <tuple>

#include "readahead/naming/label.h"
#include "readahead/naming/sequences.h"

namespace pagewarm::naming {
namespace {

using Labels = std::span<const Label* const>;

/// Within a volume come its prologue, the whole volume as one file, its chapters, then its extras.
std::string chapter_key(const Label& label) {
  const auto key_of = [](Section section) { return std::string(1, static_cast<char>(section)); };
  return joined_key({key_of(label.section), label.sequence, label.season.place, label.volume.place, label.subvolume.key,
                     key_of(label.chapter ? Section::body : label.within), label.chapter.key,
                     label.is_range ? std::string_view() : label.last.key, label.letter, key_of(label.within),
                     label.part.key, label.last.key, label.copy.key, label.subtitle, label.whole});
}

bool same_sequence(const Label& a, const Label& b) { return a.section == b.section && a.sequence == b.sequence; }

/// Whether the two labels' innermost numbers count the same thing.
bool same_count(const Label& a, const Label& b) {
  if (!same_sequence(a, b) || bool(a.chapter) != bool(b.chapter) || a.season.place != b.season.place) return false;
  if (!a.chapter) return bool(a.volume.number) == bool(b.volume.number);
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
  if (of.within != other.within || (of.copy && other.copy && of.copy != other.copy)) return false;
  // A volume may be reprinted in any year. An issue is not.
  if (of.chapter && of.year != 0 && other.year != 0 && of.year != other.year) return false;
  // Two groups translate one title in two ways, but one group's two titles are two chapters.
  if (of.subtitle == other.subtitle || of.source != other.source) return true;
  const bool may_add_words = of.subtitle.empty() || of.medium == Medium::audio;
  return may_add_words && other.subtitle.starts_with(of.subtitle) && of.subtitle_numbers == other.subtitle_numbers;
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
  if (!current.is_numbered() || !next.is_numbered() || current.section != next.section) {
    if (shorter.empty() && !one_series) return false;
    const bool has_place = current.section != Section::body || next.section != Section::body;
    return same_series || (has_place && !shorter.empty() && longer.starts_with(shorter));
  }
  const bool counts_on = goes_straight_on(current, next);
  if (current.sequence == next.sequence) return is_spelt_alike(shorter, longer) || shorter.empty() || counts_on;
  // A magazine numbers each year's issues anew. A relaunch does so after many years.
  return same_series && (counts_on || next.edition == current.edition + 1);
}

/// A dash also joins a chapter to its part, as in "2-1", and to a title that starts with a number, as in "12-40 Winks".
void find_ranges(std::span<Label> labels) {
  constexpr double widest_unproven = 3;
  std::set<double> starts, singles;
  for (const Label& label : labels) {
    const bool is_disc_and_track = label.medium != Medium::print && !label.says_chapter && label.title.empty();
    if (label.last && (label.last <= label.innermost() || is_disc_and_track || label.medium == Medium::audio)) return;
    starts.insert(label.innermost().value);
    if (!label.last) singles.insert(label.innermost().value);
  }
  for (Label& label : labels) {
    const double first = label.innermost().value, last = label.last.value;
    const bool is_proven = singles.contains(first) || (starts.contains(last + 1) && !starts.contains(first + 1));
    const bool may_start_title = label.word_follows_last && starts.contains(first + 1);
    label.is_range = label.last && (is_proven || (last - first <= widest_unproven && !may_start_title));
  }
}

const Number& end_of(const Label& label) { return label.is_range ? label.last : label.innermost(); }

bool holds(const Label& range, const Label& other) {
  return range.is_range && same_count(range, other) && other.innermost() >= range.innermost() &&
         end_of(other) <= range.last;
}

/// Whether the reader of `current` has the first of `rest` in another form.
bool passes_over(const Label& current, Labels rest) {
  constexpr std::size_t max_looked_at = 16;
  const Label& next = *rest.front();
  if (is_copy(current, next) || holds(current, next)) return true;
  if (current.also_in_chapters ? is_inside_volume(current, next) : current.chapter && next.also_in_chapters)
    return true;
  if (next.omnibus && !current.omnibus && !same_sequence(current, next) && current.is_numbered()) return true;
  return next.is_range && same_count(current, next) && next.innermost() <= end_of(current) &&
         std::ranges::any_of(rest.first(std::min(rest.size(), max_looked_at)).subspan(1),
                             [&](const Label* single) { return holds(next, *single); });
}

/// Calls `visit(label, next)` for each of `ordered`, with the first after it that its reader has not had already.
template <class Visit>
void for_each_step(Labels ordered, Visit visit) {
  constexpr std::size_t max_passed_over = 2048;
  for (std::size_t at = ordered.size(), next = at; at-- > 0;) {
    const Label& current = *ordered[at];
    // Copies share their next, which spares each a walk over the others.
    if (at + 1 == ordered.size() || !is_copy(current, *ordered[at + 1]) || !is_copy(*ordered[at + 1], current)) {
      next = at + 1;
      while (next < std::min(ordered.size(), at + max_passed_over) && passes_over(current, ordered.subspan(next)))
        ++next;
    }
    if (next < ordered.size()) visit(current, *ordered[next]);
  }
}

}  // namespace

ChapterOrder order_chapters(std::span<const std::string_view> names) {
  std::vector<Label> labels = read_labels(names);
  const bool one_series = assign_sequences(labels);
  find_ranges(labels);
  const std::vector<std::size_t> by_number =
      sorted_positions(names, [&](std::size_t at) { return chapter_key(labels[at]); });
  ChapterOrder order{by_number, std::vector<Link>(names.size())};
  // Different series are listed alphabetically, but each is still read by its numbers.
  if (!one_series) order.positions = sorted_positions(names, [&](std::size_t at) { return labels[at].whole; });

  std::vector<std::uint32_t> places(names.size());
  for (std::uint32_t place = 0; place < places.size(); ++place) places[order.positions[place]] = place;
  const auto place_of = [&](const Label& label) { return places[&label - labels.data()]; };

  std::vector<Label*> ordered;
  std::map<std::string_view, std::vector<const Label*>> by_series;
  for (const std::size_t position : by_number) {
    Label& label = labels[position];
    if (!ordered.empty() && is_copy(*ordered.back(), label))
      order.links[place_of(*ordered.back())].copy = places[position];
    ordered.push_back(&label);
    by_series[label.series].push_back(&label);
  }
  find_volumes_in_chapters(ordered);

  // First within each series, so that other names in between end none. Then whatever goes straight on comes first.
  const auto link = [&](const Label& label, const Label& next) {
    std::uint32_t& known = order.links[place_of(label)].next;
    // Where nothing is known, the next recording in order is a better guess than none.
    const bool is_guess = known == Link::none && label.medium != Medium::print;
    if (is_guess || continues(label, next, one_series)) known = place_of(next);
  };
  for (const auto& [series, its_labels] : by_series) for_each_step(its_labels, link);
  for_each_step(ordered, link);
  return order;
}

}  // namespace pagewarm::naming
