#include "tools/compare/measurements.h"

#include <algorithm>
#include <numeric>
#include <utility>

namespace pagewarm::compare {

Figure figure_over(std::string column, std::span<const double> samples, bool evidence) {
  std::vector<double> sorted(samples.begin(), samples.end());
  std::ranges::sort(sorted);
  return {.column = std::move(column),
          .value = std::midpoint(sorted[(sorted.size() - 1) / 2], sorted[sorted.size() / 2]),
          .low = sorted.front(),
          .high = sorted.back(),
          .samples = sorted.size(),
          .evidence = evidence};
}

}  // namespace pagewarm::compare
