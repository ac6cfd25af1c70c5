#include "tools/cli/demo/digits.h"

#include <cmath>
#include <initializer_list>
#include <numbers>
#include <string>
#include <vector>

namespace pagewarm::cli::demo {
namespace {

/// One unbroken line, in a cell 6 wide and 10 high.
using Pen = std::vector<Point>;

/// Part of an ellipse. Degrees run clockwise from three o'clock.
Pen arc(Point centre, Point radii, double from, double to) {
  constexpr int steps = 24;
  Pen pen;
  for (int step = 0; step <= steps; ++step) {
    const double angle = std::lerp(from, to, static_cast<double>(step) / steps) * std::numbers::pi / 180;
    pen.push_back({centre.x + radii.x * std::cos(angle), centre.y + radii.y * std::sin(angle)});
  }
  return pen;
}

Pen joined(std::initializer_list<Pen> parts) {
  Pen pen;
  for (const Pen& part : parts) pen.insert(pen.end(), part.begin(), part.end());
  return pen;
}

Pen pen_for(char digit) {
  static const std::array<Pen, 10> digits{
      arc({3, 5}, {3, 5}, 0, 360),
      Pen{{1.4, 1.8}, {3.8, 0}, {3.8, 10}},
      joined({arc({3, 2.8}, {2.8, 2.8}, 190, 400), {{0.2, 10}, {6, 10}}}),
      joined({arc({2.9, 2.3}, {2.6, 2.3}, 205, 450), arc({2.9, 7.3}, {3, 2.7}, 270, 520)}),
      Pen{{4.7, 10}, {4.7, 0}, {0, 7.2}, {6.2, 7.2}},
      joined({{{5.4, 0}, {1.1, 0}}, arc({2.8, 6.8}, {3.1, 3.2}, 228, 510)}),
      joined({{{4.1, 0}}, arc({3, 7}, {3, 3}, 210, -150)}),
      Pen{{0, 0}, {6, 0}, {2, 10}},
      joined({arc({3, 2.3}, {2.5, 2.3}, 90, 450), arc({3, 7.3}, {3, 2.7}, 270, 630)}),
      joined({{{1.9, 10}}, arc({3, 3}, {3, 3}, 30, -330)}),
  };
  return digits.at(digit - '0');
}

}  // namespace

void draw_number(Canvas& canvas, int number, Point centre, double radius, Tone tone) {
  constexpr double advance = 8.6;
  const std::string digits = std::to_string(number);
  const double width = advance * static_cast<double>(digits.size() - 1) + 6;
  const double scale = 1.35 * radius / std::hypot(width, 10);
  Point corner{centre.x - width * scale / 2, centre.y - 5 * scale};
  for (const char digit : digits) {
    Pen pen = pen_for(digit);
    for (Point& point : pen) point = {corner.x + point.x * scale, corner.y + point.y * scale};
    for (std::size_t i = 1; i < pen.size(); ++i) canvas.stroke(pen[i - 1], pen[i], 0.75 * scale, tone);
    corner.x += advance * scale;
  }
}

}  // namespace pagewarm::cli::demo
