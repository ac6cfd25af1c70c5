#include "tests/support/faults/resources.h"

#include <cerrno>
#include <filesystem>
#include <string>
#include <system_error>

#include "tests/support/scratch.h"

namespace pagewarm::support {

Footprint footprint_of(pid_t process) {
  const std::filesystem::path folder = "/proc/" + std::to_string(process);
  const std::string status = read_file(folder / "status");
  const auto figure = [&](const std::string& name) {
    const std::size_t at = status.find("\n" + name + ":");
    if (at == std::string::npos) throw std::runtime_error("process " + std::to_string(process) + " has ended");
    return std::stoull(status.substr(at + name.size() + 2));
  };
  return {figure("VmRSS") << 10, figure("VmHWM") << 10,
          static_cast<std::size_t>(std::distance(std::filesystem::directory_iterator(folder / "fd"), {})),
          static_cast<std::size_t>(figure("Threads"))};
}

LoweredLimit::LoweredLimit(pid_t process, Resource resource, rlim_t limit) : process_(process), resource_(resource) {
  prlimit(process, resource, nullptr, &before_);
  const rlimit lowered{limit, before_.rlim_max};
  if (prlimit(process, resource, &lowered, nullptr) != 0) {
    throw std::system_error(errno, std::generic_category(), "cannot lower a limit");
  }
}

std::size_t raise_descriptor_limit() {
  rlimit limit{};
  getrlimit(RLIMIT_NOFILE, &limit);
  limit.rlim_cur = limit.rlim_max;
  setrlimit(RLIMIT_NOFILE, &limit);
  return static_cast<std::size_t>(limit.rlim_cur);
}

}  // namespace pagewarm::support
