#include "trace/line.h"

#include <charconv>
#include <cmath>

#include "base/escape.h"

namespace pagewarm::trace {

WallTime wall_now() { return std::chrono::floor<std::chrono::milliseconds>(std::chrono::system_clock::now()); }

void LineBuilder::value(std::int64_t number) { end_ = std::to_chars(end_, end_ + max_number_bytes, number).ptr; }

// Printing whole thousandths is several times quicker than printing a double.
void LineBuilder::value(double number) {
  constexpr double largest = 1e15;
  const double size = std::isfinite(number) ? std::min(std::abs(number), largest) : 0;
  const std::int64_t thousandths = std::llrint(size * 1000);
  if (number < 0 && thousandths != 0) literal("-");
  value(thousandths / 1000);
  auto rest = static_cast<unsigned>(thousandths % 1000);
  if (rest != 0) literal(".");
  for (; rest != 0; rest = rest % 100 * 10) *end_++ = static_cast<char>('0' + rest / 100);
}

void LineBuilder::value(Text text) {
  flush();
  append_json_string(out_, text);
}

void LineBuilder::flush() {
  out_.append(pieces_.data(), end_ - pieces_.data());
  end_ = pieces_.data();
}

}  // namespace pagewarm::trace
