// What libFuzzer calls. One program holds every target, and FUZZ_TARGET says which to run.

#include <fmt/core.h>

#include <algorithm>
#include <csignal>
#include <cstdint>
#include <cstdlib>

#include "tests/fuzz/targets.h"

namespace {

const pagewarm::fuzz::Target& chosen_target() {
  using pagewarm::fuzz::Target, pagewarm::fuzz::targets;
  const char* name = std::getenv("FUZZ_TARGET");
  const auto* target = std::ranges::find(targets, name != nullptr ? name : "", &Target::name);
  if (target != targets.end()) return *target;
  fmt::print(stderr, "Set FUZZ_TARGET to the name of a folder in tests/fuzz/seeds.\n");
  std::exit(2);
}

}  // namespace

extern "C" int LLVMFuzzerInitialize(int* /*argc*/, char*** /*argv*/) {
  // libFuzzer's own limit counts time on the wall, which says little on a busy machine. With this, `ulimit -S -t` ends
  // a run as cleanly.
  std::signal(SIGXCPU, [](int) { std::raise(SIGUSR1); });
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  static const pagewarm::fuzz::Target& target = chosen_target();
  target.run({reinterpret_cast<const char*>(data), size});
  return 0;
}
