#pragma once

#include <map>
#include <string>
#include <vector>

#include "tests/support/simulation/shelf.h"

// What real programs did to a library, and the shape of that library. recordings/README.md has the format.
namespace pagewarm::month {

using storage::Extent;

struct Call {
  enum class Kind { open, read, send, close, list, start, playing, stop };

  Duration at{}, took{};
  Kind kind = Kind::open;
  std::string path;
  Extent extent;        ///< Of a read, which may stand for several in a row.
  double position = 0;  ///< Of a start or stop: seconds, or a page.
};
using Recording = std::vector<Call>;

/// One set of recordings, by name. A person's are sittings that each carry on from the last; a chore is one.
[[nodiscard]] std::map<std::string, std::vector<Recording>> load_recordings(const std::string& set);

/// Puts a copy of the recorded library in the folder `top`.
void add_library(simulation::Shelf& shelf, simulation::Nas& nas, const std::string& top);

}  // namespace pagewarm::month
