#include "tests/soak/trend.h"

#include <algorithm>

namespace pagewarm::soak {

Trend::Trend(std::span<const double> readings)
    : early(std::ranges::min(readings.subspan(readings.size() / 4, readings.size() / 4))),
      late(std::ranges::min(readings.last(readings.size() / 4))) {}

}  // namespace pagewarm::soak
