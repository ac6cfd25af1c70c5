#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "base/time.h"
#include "tools/terminal/style.h"

namespace pagewarm::terminal {

/// "label ━━━━━━────  42%  12 s left  detail", in at most `width` columns.
[[nodiscard]] std::string progress_line(std::string_view label, double fraction, Duration elapsed,
                                        std::string_view detail, std::size_t width, const Style& style = {});

/// One line on stderr that redraws itself, and is gone once this is destroyed. Shows nothing unless stderr is a
/// terminal. One thread at a time.
class ProgressBar {
 public:
  explicit ProgressBar(std::string label, bool wanted = true);
  ProgressBar(const ProgressBar&) = delete;
  ProgressBar& operator=(const ProgressBar&) = delete;
  ~ProgressBar() { clear(); }

  /// `fraction` runs from 0 to 1. Cheap: it draws at most ten times a second.
  void update(double fraction, std::string_view detail = "");

  /// Makes way for other output, until the next update.
  void clear();

 private:
  std::string label_;
  bool visible_;
  bool drawn_ = false;
  Style style_{stderr};
  TimePoint started_ = Clock::now();
  TimePoint drawn_at_;
};

}  // namespace pagewarm::terminal
