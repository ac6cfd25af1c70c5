#include "tools/cli/live/screen.h"

#include <fmt/core.h>
#include <poll.h>
#include <sys/signalfd.h>

#include <array>
#include <cstdio>
#include <string>

#include "base/text.h"
#include "tools/terminal/layout.h"
#include "tools/terminal/style.h"

namespace pagewarm::cli::live {
namespace {

constexpr std::string_view take_screen = "\x1b[?1049h\x1b[?25l", give_screen_back = "\x1b[?25h\x1b[?1049l";
constexpr std::string_view go_home = "\x1b[H", clear_line = "\x1b[2K", clear_below = "\x1b[J";
constexpr char control_c = 3, control_d = 4;

void send_to_screen(std::string_view text) {
  std::fwrite(text.data(), 1, text.size(), stdout);
  std::fflush(stdout);
}

}  // namespace

Screen::Screen() {
  sigset_t signals;
  sigemptyset(&signals);
  for (const int number : {SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGWINCH}) sigaddset(&signals, number);
  pthread_sigmask(SIG_BLOCK, &signals, &blocked_before_);
  signals_.reset(::signalfd(-1, &signals, SFD_CLOEXEC));

  if (termios keys{}; ::tcgetattr(STDIN_FILENO, &keys) == 0) {
    keyboard_ = keys;
    keys.c_lflag &= ~static_cast<tcflag_t>(ICANON | ECHO | ISIG);
    ::tcsetattr(STDIN_FILENO, TCSANOW, &keys);
  }
  send_to_screen(take_screen);
}

Screen::~Screen() {
  send_to_screen(give_screen_back);
  if (keyboard_) ::tcsetattr(STDIN_FILENO, TCSANOW, &*keyboard_);
  pthread_sigmask(SIG_SETMASK, &blocked_before_, nullptr);
}

void Screen::show(std::string_view text) const {
  const terminal::Size size = terminal::size_of(stdout);
  std::string frame(go_home);
  std::size_t row = 0;
  for (const std::string_view line : split(text, '\n')) {
    if (++row > size.rows) break;
    frame += fmt::format("{}{}{}", row > 1 ? "\n" : "", clear_line, terminal::clipped(line, size.columns - 1));
  }
  send_to_screen(frame += clear_below);
}

Screen::Input Screen::wait(Duration limit) const {
  std::array<pollfd, 2> sources{{{signals_.get(), POLLIN, 0}, {keyboard_ ? STDIN_FILENO : -1, POLLIN, 0}}};
  if (::poll(sources.data(), sources.size(), static_cast<int>(limit / 1ms)) <= 0) return Input::none;
  if (signalfd_siginfo signal{}; sources[0].revents != 0 && ::read(signals_.get(), &signal, sizeof signal) > 0) {
    return signal.ssi_signo == SIGWINCH ? Input::none : Input::quit;
  }
  char key = 0;
  if (::read(STDIN_FILENO, &key, 1) <= 0 || key == 'q' || key == 'Q' || key == control_c || key == control_d) {
    return Input::quit;
  }
  return key == 'r' || key == 'R' ? Input::reset : Input::none;
}

}  // namespace pagewarm::cli::live
