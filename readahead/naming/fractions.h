#pragma once

#include <functional>
#include <map>
#include <set>
#include <string>
#include <string_view>

#include "readahead/naming/token.h"

namespace pagewarm::naming {

/// Joins "10.5" and "10,5" into one number, and tells true fractions, where .25 is less than .5, from counted parts,
/// where .10 follows .9.
class Fractions {
 public:
  void observe(const Tokens& tokens);
  /// Call once, after the last `observe`.
  void conclude();
  void apply(Tokens& tokens) const;

 private:
  struct Parts {
    std::set<std::string> seen;
    bool counted = false;
  };

  std::map<std::string, Parts, std::less<>> by_whole_;
};

}  // namespace pagewarm::naming
