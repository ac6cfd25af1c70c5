#include "tests/support/faults/shifted_clock.h"

#include <fcntl.h>
#include <sys/mman.h>

#include <cstdlib>
#include <stdexcept>

namespace pagewarm::support {

ShiftedClock::ShiftedClock() {
  write_file(scratch_ / "shift", std::string(sizeof *shift_s_, '\0'));
  const Descriptor file(open((scratch_ / "shift").c_str(), O_RDWR | O_CLOEXEC));
  void* shared = mmap(nullptr, sizeof *shift_s_, PROT_READ | PROT_WRITE, MAP_SHARED, file.get(), 0);
  if (shared == MAP_FAILED) throw std::runtime_error("cannot map the clock's shift");
  shift_s_ = static_cast<std::atomic<std::int32_t>*>(shared);
}

ShiftedClock::~ShiftedClock() { munmap(shift_s_, sizeof *shift_s_); }

Variables ShiftedClock::variables() const {
  const char* asan = std::getenv("ASAN_OPTIONS");
  return {{"LD_PRELOAD", std::filesystem::read_symlink("/proc/self/exe").replace_filename("clock_shift.so")},
          {"CLOCK_SHIFT", scratch_ / "shift"},
          {"ASAN_OPTIONS", std::string("verify_asan_link_order=0:") + (asan != nullptr ? asan : "")}};
}

void ShiftedClock::set(std::chrono::sys_seconds time) {
  const auto now = std::chrono::floor<std::chrono::seconds>(std::chrono::system_clock::now());
  *shift_s_ = static_cast<std::int32_t>((time - now).count());
}

}  // namespace pagewarm::support
