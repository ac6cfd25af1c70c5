#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

namespace pagewarm::cli::demo {

/// From ink, 0, to paper, 255. A palette gives each its colour, as in a print made with few inks.
using Tone = std::uint8_t;
using Colour = std::array<std::uint8_t, 3>;
/// Spread evenly over the tones, darkest first.
using Palette = std::array<Colour, 5>;

inline constexpr Tone ink = 0;
inline constexpr Tone paper = 255;

struct Point {
  double x, y;
};

struct Box {
  int left, top, width, height;

  [[nodiscard]] int right() const { return left + width; }
  [[nodiscard]] int bottom() const { return top + height; }
};

/// A picture with smooth edges, at one byte a pixel, which keeps it quick to draw and to compress.
class Canvas {
 public:
  Canvas(int width, int height);

  /// Later drawing stays inside this, which must be on the canvas.
  void clip_to(Box box) { clip_ = box; }

  void fill(Box box, Tone tone);
  /// Everything below a line that has a height for each column of the clip.
  void fill_below(std::span<const double> line, Tone tone);
  /// A line with round ends. From a point to itself, that is a disc.
  void stroke(Point from, Point to, double radius, Tone tone);

  [[nodiscard]] std::string png(const Palette& palette) const;

 private:
  /// Each row has a spare zero before it, where PNG wants the row's filter.
  [[nodiscard]] Tone* row(int y) { return &rows_[static_cast<std::size_t>(y) * (width_ + 1) + 1]; }

  int width_, height_;
  Box clip_;
  std::vector<Tone> rows_;
};

}  // namespace pagewarm::cli::demo
