#pragma once

#include <functional>
#include <string_view>
#include <utility>
#include <vector>

#include "readahead/plan/reading_order.h"

namespace pagewarm::library {

/// Puts `things` in the reading order of the names that `name_of` gives.
template <class Thing, class NameOf = std::identity>
void put_in_reading_order(std::vector<Thing>& things, plan::Names kind, NameOf name_of = {}) {
  std::vector<std::string_view> names;
  names.reserve(things.size());
  for (const Thing& thing : things) names.emplace_back(std::invoke(name_of, thing));
  std::vector<Thing> ordered;
  ordered.reserve(things.size());
  for (const std::size_t place : plan::reading_order(names, kind)) ordered.push_back(std::move(things[place]));
  things = std::move(ordered);
}

}  // namespace pagewarm::library
