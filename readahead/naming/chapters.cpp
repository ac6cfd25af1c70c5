#include "readahead/naming/chapters.h"

#include <string>

#include "readahead/naming/dialect.h"
#include "readahead/naming/holders.h"
#include "readahead/naming/runs.h"

namespace pagewarm::naming {
namespace {

/// Within a volume: its prologue, the whole volume as one file, its chapters, then its extras.
Section stretch_in_volume(const Label& label) { return label.chapter ? Section::body : label.within; }

std::string chapter_key(const Label& label) {
  std::string key(1, static_cast<char>(label.section));
  for (const std::string* field : {&label.run, &label.season.place, &label.volume.place, &label.subvolume.key}) {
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

}  // namespace

std::vector<Label> label_chapters(std::span<const std::string_view> names) {
  const Dialect dialect(names);
  BareNumbers bare_numbers;
  for (const std::string_view name : names) {
    const Tokens tokens = dialect.read(name);
    bare_numbers.observe(tokens, find_marks(tokens));
  }
  std::vector<Label> labels;
  labels.reserve(names.size());
  for (const std::string_view name : names) {
    const Tokens tokens = dialect.read(name);
    labels.push_back(read_label(tokens, find_marks(tokens), bare_numbers));
  }
  drop_unlikely_holders(labels);
  assign_runs(labels);
  place_holders(labels);
  return labels;
}

std::vector<std::size_t> order_chapters(std::span<const std::string_view> names) {
  std::vector<std::string> keys;
  keys.reserve(names.size());
  for (const Label& label : label_chapters(names)) keys.push_back(chapter_key(label));
  return sorted_positions(keys, names);
}

std::vector<std::size_t> order_titles(std::span<const std::string_view> names) {
  const Dialect dialect(names);
  std::vector<std::string> keys;
  keys.reserve(names.size());
  for (const std::string_view name : names) keys.push_back(natural_key(dialect.read(name)));
  return sorted_positions(keys, names);
}

}  // namespace pagewarm::naming
