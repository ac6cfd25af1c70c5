// Preloaded into a program, this shifts its calendar clock by the seconds in the file that CLOCK_SHIFT names, which
// may change at any time. It asks the kernel directly: looking up the C library's functions deadlocks a sanitizer.
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <unistd.h>

#include <atomic>
#include <cstdint>
#include <cstdlib>
#include <ctime>

namespace {

const std::atomic<std::int32_t>* map_shift() noexcept {
  const char* file = std::getenv("CLOCK_SHIFT");
  const int fd = file != nullptr ? open(file, O_RDONLY | O_CLOEXEC) : -1;
  void* shared = mmap(nullptr, sizeof(std::int32_t), PROT_READ, MAP_SHARED, fd, 0);
  if (shared == MAP_FAILED) std::abort();
  close(fd);
  return static_cast<const std::atomic<std::int32_t>*>(shared);
}

/// Null while libraries that start before this one read the clock.
const std::atomic<std::int32_t>* const shift_s = map_shift();

}  // namespace

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): the C library's names are reserved
extern "C" int clock_gettime(clockid_t clock, timespec* now) noexcept {
  const auto result = static_cast<int>(syscall(SYS_clock_gettime, clock, now));
  const bool is_calendar = clock == CLOCK_REALTIME || clock == CLOCK_REALTIME_COARSE;
  if (result == 0 && is_calendar && shift_s != nullptr) now->tv_sec += *shift_s;
  return result;
}

extern "C" int gettimeofday(timeval* now, void* /*zone*/) noexcept {
  timespec exact{};
  clock_gettime(CLOCK_REALTIME, &exact);
  *now = {exact.tv_sec, exact.tv_nsec / 1000};
  return 0;
}

extern "C" time_t time(time_t* now) noexcept {
  timespec exact{};
  clock_gettime(CLOCK_REALTIME, &exact);
  if (now != nullptr) *now = exact.tv_sec;
  return exact.tv_sec;
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
