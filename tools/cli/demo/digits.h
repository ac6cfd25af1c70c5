#pragma once

#include "tools/cli/demo/canvas.h"

namespace pagewarm::cli::demo {

/// Draws a number with pen strokes, so that no font is needed. It shrinks to fit a circle of `radius`.
void draw_number(Canvas& canvas, int number, Point centre, double radius, Tone tone);

}  // namespace pagewarm::cli::demo
