#include "tools/cli/demo/page.h"

#include <algorithm>
#include <cmath>
#include <random>
#include <vector>

#include "tools/cli/demo/digits.h"

namespace pagewarm::cli::demo {
namespace {

constexpr int page_width = 800, page_height = 1200;
constexpr int margin = 40, gutter = 20, border = 4, foot = 90;

class Dice {
 public:
  explicit Dice(unsigned seed) : engine_(seed) {}
  double between(double low, double high) { return std::lerp(low, high, static_cast<double>(engine_()) / 0x1p32); }
  int whole(int low, int high) { return static_cast<int>(between(low, high)); }
  Point in_sky(Box box) {
    return {box.left + between(0.1, 0.9) * box.width, box.top + between(0.08, 0.4) * box.height};
  }

 private:
  std::mt19937 engine_;
};

/// A wide panel, which comes first, with a row of two above or below it.
std::array<Box, 3> lay_out_panels(Dice& dice) {
  const int width = page_width - 2 * margin;
  const int wide_height = dice.whole(580, 720);
  const int row_height = page_height - margin - foot - gutter - wide_height;
  const int split = dice.whole(width / 3, 2 * width / 3);
  const bool wide_on_top = dice.between(0, 1) < 0.6;
  const int row_top = wide_on_top ? margin + wide_height + gutter : margin;
  return {Box{margin, wide_on_top ? margin : margin + row_height + gutter, width, wide_height},
          Box{margin, row_top, split, row_height},
          Box{margin + split + gutter, row_top, width - split - gutter, row_height}};
}

/// Returns the inside of the frame, to which drawing is then confined.
Box draw_frame(Canvas& canvas, Box panel) {
  canvas.clip_to(panel);
  canvas.fill(panel, ink);
  const Box inside{panel.left + border, panel.top + border, panel.width - 2 * border, panel.height - 2 * border};
  canvas.clip_to(inside);
  return inside;
}

void draw_sky(Canvas& canvas, Box box, double top_tone, double horizon_tone) {
  for (int y = 0; y < box.height; ++y) {
    const double tone = std::lerp(top_tone, horizon_tone, std::min(1.0, 1.5 * y / box.height));
    canvas.fill({box.left, box.top + y, box.width, 1}, static_cast<Tone>(tone));
  }
}

void draw_stars(Canvas& canvas, Box box, Dice& dice) {
  for (int i = 0; i < 40; ++i) {
    const Point star{box.left + dice.between(0, box.width), box.top + dice.between(0, box.height * 0.6)};
    canvas.stroke(star, star, dice.between(0.5, 1.6), paper);
  }
  const Point moon = dice.in_sky(box);
  canvas.stroke(moon, moon, 18, 245);
}

void draw_birds(Canvas& canvas, Box box, Dice& dice) {
  for (int i = dice.whole(2, 6); i > 0; --i) {
    const Point body = dice.in_sky(box);
    const double span = dice.between(6, 13);
    for (const double side : {-span, span}) {
      const Point wrist{body.x + side / 2, body.y - span / 2.5};
      canvas.stroke(body, wrist, 1.1, 20);
      canvas.stroke(wrist, {body.x + side, body.y - span / 4}, 0.8, 20);
    }
  }
}

/// Ridge behind ridge, the nearer ones darker.
void draw_hills(Canvas& canvas, Box box, Dice& dice, double farthest_tone) {
  constexpr int ridges = 4;
  for (int ridge = 0; ridge < ridges; ++ridge) {
    std::vector<double> line(box.width, box.top + box.height * (0.7 + 0.085 * ridge));
    double wavelength = dice.between(70, 130);
    for (double height = box.height * 0.1; height > 1.5; height /= 2.3, wavelength /= 2.1) {
      const double phase = dice.between(0, 7);
      for (int x = 0; x < box.width; ++x) line[x] += height * (std::abs(std::sin(x / wavelength + phase)) - 0.8);
    }
    canvas.fill_below(line, static_cast<Tone>(farthest_tone * (ridges - ridge - 0.6) / ridges));
  }
}

void draw_sunrise(Canvas& canvas, Box box, Dice& dice, int page) {
  draw_sky(canvas, box, dice.between(100, 150), 225);
  draw_birds(canvas, box, dice);
  const Point sun{box.left + box.width * dice.between(0.3, 0.7), box.top + box.height * 0.36};
  canvas.stroke(sun, sun, 150, paper);
  draw_number(canvas, page, sun, 150, 40);
  draw_hills(canvas, box, dice, 170);
}

void draw_scenery(Canvas& canvas, Box box, Dice& dice, bool night) {
  draw_sky(canvas, box, night ? 15 : 175, night ? 125 : 248);
  (night ? draw_stars : draw_birds)(canvas, box, dice);
  draw_hills(canvas, box, dice, night ? 85 : 200);
}

void draw_foot(Canvas& canvas, int chapter) {
  canvas.clip_to({0, 0, page_width, page_height});
  const Point centre{page_width / 2.0, page_height - foot / 2.0};
  canvas.stroke({centre.x - 110, centre.y}, {centre.x + 110, centre.y}, 1, 70);
  canvas.stroke(centre, centre, 26, 70);
  draw_number(canvas, chapter, centre, 26, paper);
}

}  // namespace

std::string draw_page(const Palette& palette, int chapter, int page) {
  Dice dice(palette[2][0] * 1'000'003U + chapter * 1'009U + page);
  Canvas canvas(page_width, page_height);
  const auto [wide, left, right] = lay_out_panels(dice);
  draw_sunrise(canvas, draw_frame(canvas, wide), dice, page);
  draw_scenery(canvas, draw_frame(canvas, left), dice, page % 2 == 0);
  draw_scenery(canvas, draw_frame(canvas, right), dice, page % 2 == 1);
  draw_foot(canvas, chapter);
  return canvas.png(palette);
}

}  // namespace pagewarm::cli::demo
