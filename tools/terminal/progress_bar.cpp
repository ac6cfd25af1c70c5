#include "tools/terminal/progress_bar.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstdio>
#include <utility>

#include "base/numbers.h"
#include "tools/terminal/layout.h"

namespace pagewarm::terminal {
namespace {

std::string repeated(std::string_view piece, std::size_t times) {
  std::string text;
  while (times-- > 0) text += piece;
  return text;
}

// An estimate from the first moments would only jump about.
std::string time_left(double fraction, Duration elapsed) {
  if (elapsed < 1s || fraction < 0.001 || fraction >= 1) return "";
  return fmt::format("  {} left", human_duration(from_seconds(to_seconds(elapsed) * (1 - fraction) / fraction)));
}

}  // namespace

std::string progress_line(std::string_view label, double fraction, Duration elapsed, std::string_view detail,
                          std::size_t width, const Style& style) {
  fraction = fraction > 0 ? std::min(fraction, 1.0) : 0;
  const std::size_t cells = std::min<std::size_t>(24, width / 4);
  const auto filled = static_cast<std::size_t>(fraction * static_cast<double>(cells));
  return clipped(fmt::format("{} {}{} {:3}%{}  {}", clipped(label, width / 3), style.accent(repeated("━", filled)),
                             style.dim(repeated("─", cells - filled)), static_cast<int>(fraction * 100),
                             time_left(fraction, elapsed), style.dim(detail)),
                 width);
}

ProgressBar::ProgressBar(std::string label, bool wanted)
    : label_(std::move(label)), visible_(wanted && is_terminal(stderr)) {}

void ProgressBar::update(double fraction, std::string_view detail) {
  if (!visible_) return;
  const TimePoint now = Clock::now();
  if (drawn_ && now - drawn_at_ < 100ms) return;
  drawn_ = true;
  drawn_at_ = now;
  // The last column stays empty: writing there makes some terminals wrap.
  const std::string line = progress_line(label_, fraction, now - started_, detail, size_of(stderr).columns - 1, style_);
  std::fputs(fmt::format("\r{}\x1b[K", line).c_str(), stderr);
}

void ProgressBar::clear() {
  if (std::exchange(drawn_, false)) std::fputs("\r\x1b[K", stderr);
}

}  // namespace pagewarm::terminal
