#pragma once

#include <sys/resource.h>
#include <sys/types.h>

#include <cstddef>
#include <cstdint>

namespace pagewarm::support {

/// What a process holds now.
struct Footprint {
  std::uint64_t resident_bytes = 0, peak_resident_bytes = 0;
  std::size_t descriptors = 0, threads = 0;
};

[[nodiscard]] Footprint footprint_of(pid_t process);

/// Lowers one of a running process's limits, such as RLIMIT_NOFILE, for as long as it exists.
class LoweredLimit {
 public:
  using Resource = decltype(RLIMIT_NOFILE);

  LoweredLimit(pid_t process, Resource resource, rlim_t limit);
  LoweredLimit(const LoweredLimit&) = delete;
  ~LoweredLimit() { prlimit(process_, resource_, &before_, nullptr); }

 private:
  pid_t process_;
  Resource resource_;
  rlimit before_{};
};

/// Lets this process open as many descriptors as it may, and says how many that is.
std::size_t raise_descriptor_limit();

}  // namespace pagewarm::support
