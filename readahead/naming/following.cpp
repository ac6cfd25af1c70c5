#include "readahead/naming/following.h"

#include <algorithm>
#include <tuple>

namespace pagewarm::naming {
namespace {

bool same_run(const Label& a, const Label& b) { return a.section == b.section && a.run == b.run; }

/// Whether the two labels' innermost numbers count the same thing.
bool same_count(const Label& a, const Label& b) {
  if (!same_run(a, b) || bool(a.chapter) != bool(b.chapter) || a.season.place != b.season.place) return false;
  if (!a.chapter) return a.volume.number && b.volume.number;
  return !a.volume.number || !b.volume.number || a.volume.number == b.volume.number;
}

bool is_copy(const Label& of, const Label& other) {
  if (!of.is_numbered() || !other.is_numbered()) return of.whole == other.whole;
  const auto place = [](const Label& label) {
    return std::tie(label.innermost(), label.subvolume, label.last, label.letter, label.within, label.part,
                    label.subtitle_numbers);
  };
  if (!same_count(of, other) || place(of) != place(other) || (of.copy && other.copy && of.copy != other.copy))
    return false;
  // Two groups translate one title in two ways, but one group's two titles are two chapters.
  return of.subtitle == other.subtitle || of.subtitle.empty() || of.source != other.source;
}

bool is_whole_volume(const Label& label) {
  return label.volume.number && !label.chapter && !label.subvolume && !label.part && label.within == Section::body;
}

bool is_inside_volume(const Label& volume, const Label& other) {
  return is_whole_volume(volume) && other.chapter && same_run(volume, other) &&
         volume.season.place == other.season.place && volume.volume.number == other.volume.number;
}

/// In "Akira v02" and "Berserk v01", though not in "Akira v02" and "Akira Club".
bool is_other_series(const Label& current, const Label& other) {
  if (current.chapter || !current.is_numbered() || same_run(current, other) || other.section != Section::body)
    return false;
  return !current.title.starts_with(other.title) && !other.title.starts_with(current.title);
}

/// What lies ahead of one reader.
class Onward {
 public:
  Onward(std::span<const Label> ordered, const Label& current)
      // Beside "2-1", the name "1-3" is the third part of chapter 1, and not chapters 1 to 3.
      : current_(current), dashes_are_ranges_(std::ranges::none_of(ordered, [](const Label& label) {
          return label.last && label.last <= label.innermost();
        })) {}

  /// About the first of `rest`.
  [[nodiscard]] bool passes_over(std::span<const Label> rest) const {
    const Label& next = rest.front();
    if (is_copy(current_, next) || is_inside_volume(current_, next) || holds(current_, next)) return true;
    if (next.omnibus && !current_.omnibus && !same_run(current_, next) && current_.is_numbered()) return true;
    if (current_.chapter && rest.size() > 1 && is_inside_volume(next, rest[1])) return true;
    return is_range(next) && same_count(current_, next) && next.innermost() <= end_of(current_) &&
           std::ranges::any_of(rest.subspan(1), [&](const Label& single) { return holds(next, single); });
  }

 private:
  [[nodiscard]] bool is_range(const Label& label) const { return dashes_are_ranges_ && label.last; }
  [[nodiscard]] const Number& end_of(const Label& label) const {
    return is_range(label) ? label.last : label.innermost();
  }

  [[nodiscard]] bool holds(const Label& range, const Label& other) const {
    if (!is_range(range) || !same_count(range, other)) return false;
    return other.innermost() >= range.innermost() && end_of(other) <= range.last;
  }

  const Label& current_;
  const bool dashes_are_ranges_;
};

}  // namespace

std::size_t following(std::span<const Label> ordered, std::size_t current) {
  if (current >= ordered.size()) return ordered.size();
  const Onward onward(ordered, ordered[current]);
  std::size_t next = current + 1;
  while (next < ordered.size() && onward.passes_over(ordered.subspan(next))) ++next;
  return next < ordered.size() && is_other_series(ordered[current], ordered[next]) ? ordered.size() : next;
}

}  // namespace pagewarm::naming
