#pragma once

#include <termios.h>

#include <csignal>
#include <optional>
#include <string_view>

#include "base/descriptor.h"
#include "base/time.h"

namespace pagewarm::cli::live {

/// The whole terminal, until this is destroyed. Make it before any thread, since it takes over the signals that would
/// otherwise leave the terminal without echo or cursor.
class Screen {
 public:
  enum class Input { none, quit, reset };

  Screen();
  Screen(const Screen&) = delete;
  ~Screen();

  /// Replaces what is shown. What does not fit is cut off.
  void show(std::string_view text) const;
  /// Returns early for a key, a signal or a change of size.
  [[nodiscard]] Input wait(Duration limit) const;

 private:
  std::optional<termios> keyboard_;  ///< As it was. Nothing if standard input is no terminal.
  sigset_t blocked_before_{};
  Descriptor signals_;
};

}  // namespace pagewarm::cli::live
