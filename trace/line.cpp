#include "trace/line.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>

namespace pagewarm::trace {

WallTime wall_now() { return std::chrono::floor<std::chrono::milliseconds>(std::chrono::system_clock::now()); }

void append_value(std::string& out, std::int64_t value) {
  std::array<char, 20> digits;
  const char* end = std::to_chars(digits.begin(), digits.end(), value).ptr;
  out.append(digits.data(), end - digits.data());
}

// Printing whole thousandths is several times quicker than printing a double.
void append_value(std::string& out, double value) {
  constexpr double largest = 1e15;
  const double size = std::isfinite(value) ? std::min(std::abs(value), largest) : 0;
  const std::int64_t thousandths = std::llrint(size * 1000);
  if (value < 0 && thousandths != 0) out += '-';
  append_value(out, thousandths / 1000);
  std::int64_t rest = thousandths % 1000;
  if (rest != 0) out += '.';
  for (; rest != 0; rest = rest % 100 * 10) out += static_cast<char>('0' + rest / 100);
}

}  // namespace pagewarm::trace
