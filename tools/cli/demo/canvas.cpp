#include "tools/cli/demo/canvas.h"

#include <zlib.h>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <string_view>

namespace pagewarm::cli::demo {
namespace {

void blend(Tone& pixel, Tone tone, double cover) {
  if (cover > 0) pixel = cover >= 1 ? tone : static_cast<Tone>(pixel + (tone - pixel) * cover);
}

std::string big_endian(std::size_t number) {
  return {static_cast<char>(number >> 24), static_cast<char>(number >> 16), static_cast<char>(number >> 8),
          static_cast<char>(number)};
}

std::string png_chunk(std::string_view type, std::string_view content) {
  const std::string checked = std::string(type).append(content);
  const auto checksum = crc32_z(0, reinterpret_cast<const Bytef*>(checked.data()), checked.size());
  return big_endian(content.size()) + checked + big_endian(checksum);
}

std::string colour_table(const Palette& palette) {
  std::string table;
  for (int tone = 0; tone < 256; ++tone) {
    const double place = tone / 255.0 * static_cast<double>(palette.size() - 1);
    const std::size_t below = std::min(static_cast<std::size_t>(place), palette.size() - 2);
    const double share = place - static_cast<double>(below);
    for (std::size_t channel = 0; channel < 3; ++channel) {
      table += static_cast<char>(std::lround(std::lerp(palette[below][channel], palette[below + 1][channel], share)));
    }
  }
  return table;
}

std::string deflated(std::span<const Tone> bytes) {
  uLongf size = compressBound(bytes.size());
  std::string out(size, 0);
  compress2(reinterpret_cast<Bytef*>(out.data()), &size, bytes.data(), bytes.size(), Z_BEST_SPEED);
  out.resize(size);
  return out;
}

}  // namespace

Canvas::Canvas(int width, int height)
    : width_(width), height_(height), clip_{0, 0, width, height}, rows_(static_cast<std::size_t>(width + 1) * height) {
  fill(clip_, paper);
}

void Canvas::fill(Box box, Tone tone) {
  const int left = std::max(box.left, clip_.left);
  const int width = std::min(box.right(), clip_.right()) - left;
  const int bottom = std::min(box.bottom(), clip_.bottom());
  for (int y = std::max(box.top, clip_.top); width > 0 && y < bottom; ++y) std::memset(row(y) + left, tone, width);
}

void Canvas::fill_below(std::span<const double> line, Tone tone) {
  const auto [highest, lowest] = std::ranges::minmax(line);
  const int solid_from = std::min(static_cast<int>(lowest) + 1, clip_.bottom());
  const double* const heights = line.data();
  for (int y = std::max(static_cast<int>(highest), clip_.top); y < solid_from; ++y) {
    Tone* const pixels = row(y) + clip_.left;
    for (int x = 0; x < clip_.width; ++x) blend(pixels[x], tone, y + 1 - heights[x]);
  }
  fill({clip_.left, solid_from, clip_.width, clip_.bottom() - solid_from}, tone);
}

void Canvas::stroke(Point from, Point to, double radius, Tone tone) {
  const int left = std::max(static_cast<int>(std::min(from.x, to.x) - radius), clip_.left);
  const int right = std::min(static_cast<int>(std::max(from.x, to.x) + radius) + 2, clip_.right());
  const int bottom = std::min(static_cast<int>(std::max(from.y, to.y) + radius) + 2, clip_.bottom());
  const Point way{to.x - from.x, to.y - from.y};
  const double length_squared = std::max(way.x * way.x + way.y * way.y, 1e-9);
  for (int y = std::max(static_cast<int>(std::min(from.y, to.y) - radius), clip_.top); y < bottom; ++y) {
    Tone* const pixels = row(y);
    for (int x = left; x < right; ++x) {
      const double along = std::clamp(((x - from.x) * way.x + (y - from.y) * way.y) / length_squared, 0.0, 1.0);
      const Point off{x - from.x - along * way.x, y - from.y - along * way.y};
      blend(pixels[x], tone, radius + 0.5 - std::sqrt(off.x * off.x + off.y * off.y));
    }
  }
}

std::string Canvas::png(const Palette& palette) const {
  const std::string eight_bit_indexed{8, 3, 0, 0, 0};
  return "\x89PNG\r\n\x1a\n" + png_chunk("IHDR", big_endian(width_) + big_endian(height_) + eight_bit_indexed) +
         png_chunk("PLTE", colour_table(palette)) + png_chunk("IDAT", deflated(rows_)) + png_chunk("IEND", "");
}

}  // namespace pagewarm::cli::demo
