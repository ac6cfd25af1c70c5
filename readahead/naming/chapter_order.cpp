#include "readahead/naming/chapter_order.h"

#include <algorithm>
#include <string>
#include <tuple>

#include "readahead/naming/sequences.h"
#include "readahead/naming/tokenizer.h"

namespace pagewarm::naming {
namespace {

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
  return is_whole_volume(volume) && other.chapter && same_sequence(volume, other) &&
         volume.season.place == other.season.place && volume.volume.number == other.volume.number;
}

/// In "Akira v02" and "Berserk v01", though not in "Akira v02" and "Akira Club".
bool is_other_series(const Label& current, const Label& other) {
  if (current.chapter || !current.is_numbered() || same_sequence(current, other) || other.section != Section::body)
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
    if (next.omnibus && !current_.omnibus && !same_sequence(current_, next) && current_.is_numbered()) return true;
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

std::vector<Label> label_chapters(std::span<const std::string_view> names) {
  const Tokenizer tokenizer(names);
  BareNumbers bare_numbers;
  for (const std::string_view name : names) {
    const Tokens tokens = tokenizer.read(name);
    bare_numbers.observe(tokens, find_marks(tokens));
  }
  std::vector<Label> labels;
  labels.reserve(names.size());
  for (const std::string_view name : names) {
    const Tokens tokens = tokenizer.read(name);
    labels.push_back(read_label(tokens, find_marks(tokens), bare_numbers));
  }
  drop_unlikely_levels(labels);
  assign_sequences(labels);
  place_levels(labels);
  return labels;
}

std::vector<std::size_t> order_chapters(std::span<const std::string_view> names) {
  std::vector<std::string> keys;
  keys.reserve(names.size());
  for (const Label& label : label_chapters(names)) keys.push_back(chapter_key(label));
  return sorted_positions(keys, names);
}

std::vector<std::size_t> order_titles(std::span<const std::string_view> names) {
  const Tokenizer tokenizer(names);
  std::vector<std::string> keys;
  keys.reserve(names.size());
  for (const std::string_view name : names) keys.push_back(natural_key(tokenizer.read(name)));
  return sorted_positions(keys, names);
}

std::size_t following(std::span<const Label> ordered, std::size_t current) {
  if (current >= ordered.size()) return ordered.size();
  const Onward onward(ordered, ordered[current]);
  std::size_t next = current + 1;
  while (next < ordered.size() && onward.passes_over(ordered.subspan(next))) ++next;
  return next < ordered.size() && is_other_series(ordered[current], ordered[next]) ? ordered.size() : next;
}

}  // namespace pagewarm::naming
