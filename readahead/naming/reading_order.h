#pragma once

#include <cstddef>
#include <functional>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

namespace pagewarm::naming {

enum class Names {
  pages,     ///< One chapter's pages. Those from an archive may hold slashes.
  chapters,  ///< What a series or volume holds: folders, archives and documents.
  titles,    ///< Different series: alphabetical, and a number in one counts for no more than a word.
};

/// The positions in `names`, in reading order. The result does not depend on the order that they are given in.
[[nodiscard]] std::vector<std::size_t> reading_order(std::span<const std::string_view> names, Names kind);

/// Puts `things` in the reading order of the names that `name_of` gives.
template <class Thing, class NameOf = std::identity>
void put_in_reading_order(std::vector<Thing>& things, Names kind, NameOf name_of = {}) {
  std::vector<std::string_view> names;
  names.reserve(things.size());
  for (const Thing& thing : things) names.emplace_back(std::invoke(name_of, thing));
  std::vector<Thing> ordered;
  ordered.reserve(things.size());
  for (const std::size_t place : reading_order(names, kind)) ordered.push_back(std::move(things[place]));
  things = std::move(ordered);
}

}  // namespace pagewarm::naming
