#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "readahead/naming/reading_order.h"

namespace pagewarm::naming {

using NameList = std::vector<std::string>;

inline std::vector<std::string_view> views_of(const NameList& names) { return {names.begin(), names.end()}; }

inline NameList in_order(const NameList& names, Names kind) {
  NameList ordered;
  for (const std::size_t position : reading_order(views_of(names), kind)) ordered.push_back(names.at(position));
  return ordered;
}

}  // namespace pagewarm::naming
