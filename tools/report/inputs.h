#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "base/result.h"

namespace pagewarm::report {

struct InputFile {
  std::string path;
  std::size_t machine = 0;  ///< Which of `Inputs::machines`.
  std::uint64_t bytes = 0;  ///< 0 for a pipe.
};

struct Inputs {
  std::vector<InputFile> files;
  std::vector<std::string> machines;
};

/// The trace files that `paths` stand for: each is DATA, DATA/perf, a file or "-". Files come from one machine if they
/// lie in one folder and their names differ only by date. A file that is named twice is taken once.
Result<Inputs> find_inputs(const std::vector<std::string>& paths);

}  // namespace pagewarm::report
