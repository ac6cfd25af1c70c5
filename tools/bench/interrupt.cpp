#include "tools/bench/interrupt.h"

#include <atomic>
#include <csignal>

namespace pagewarm::bench {
namespace {

// A signal handler can reach nothing but a global.
std::atomic<bool> interrupted = false;

void note_signal(int number, unsigned flags) {
  struct sigaction action{};
  action.sa_handler = [](int) { interrupted = true; };
  action.sa_flags = static_cast<int>(flags | SA_RESTART);
  sigaction(number, &action, nullptr);
}

}  // namespace

void catch_interrupt() {
  for (const int number : {SIGINT, SIGTERM}) note_signal(number, SA_RESETHAND);
}

void catch_every_interrupt() {
  for (const int number : {SIGINT, SIGTERM, SIGPIPE}) note_signal(number, 0);
  const bool under_nohup = std::signal(SIGHUP, SIG_IGN) == SIG_IGN;
  if (!under_nohup) note_signal(SIGHUP, 0);
}

bool is_interrupted() { return interrupted; }

}  // namespace pagewarm::bench
