#pragma once

#include <cstddef>
#include <cstdio>
#include <string>
#include <string_view>

namespace pagewarm::terminal {

/// Whether a person watches this stream, on something that can move its cursor.
[[nodiscard]] bool is_terminal(std::FILE* stream);

struct Size {
  std::size_t columns = 80, rows = 24;
};

/// The default where the stream is no terminal.
[[nodiscard]] Size size_of(std::FILE* stream);

/// Colours text, or leaves it as it is. Pass names through `printable()` first.
class Style {
 public:
  /// No colour.
  Style() = default;
  /// Colour on a terminal, unless NO_COLOR is set.
  explicit Style(std::FILE* stream);

  [[nodiscard]] std::string bold(std::string_view text) const { return paint("1", text); }
  [[nodiscard]] std::string dim(std::string_view text) const { return paint("2", text); }
  [[nodiscard]] std::string bad(std::string_view text) const { return paint("31", text); }
  [[nodiscard]] std::string good(std::string_view text) const { return paint("32", text); }
  [[nodiscard]] std::string warning(std::string_view text) const { return paint("33", text); }
  [[nodiscard]] std::string accent(std::string_view text) const { return paint("36", text); }

 private:
  [[nodiscard]] std::string paint(std::string_view code, std::string_view text) const;

  bool colour_ = false;
};

}  // namespace pagewarm::terminal
