#include "daemon/monitor/process.h"

#include <fmt/core.h>
#include <malloc.h>

#include <cerrno>
#include <ctime>
#include <fstream>

#include "base/text.h"

namespace pagewarm::monitor {
namespace {

/// The number on a line such as "VmRSS:  5120 kB".
Result<std::uint64_t> status_figure(const std::string& file, std::string_view label, std::uint64_t unit) {
  std::ifstream lines(file);
  if (!lines) return fail_errno(errno, "read " + file);
  for (std::string line; std::getline(lines, line);) {
    if (!line.starts_with(label)) continue;
    const std::string_view value = trimmed(std::string_view(line).substr(label.size()));
    if (const auto number = parse_number<std::uint64_t>(value.substr(0, value.find(' ')))) return *number * unit;
  }
  return fail(Fault::missing, fmt::format("{} has no \"{}\" line", file, label));
}

Result<std::uint64_t> heap_in_use() {
  const struct mallinfo2 heap = ::mallinfo2();
  if (heap.uordblks + heap.hblkhd == 0) return fail(Fault::missing, "this build's allocator keeps no figures");
  return heap.uordblks + heap.hblkhd;
}

}  // namespace

ProcessFigures read_process(const std::string& status_file) {
  return {status_figure(status_file, "VmRSS:", 1024), heap_in_use(), status_figure(status_file, "Threads:", 1)};
}

Duration cpu_time() {
  timespec used{};
  ::clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &used);
  return std::chrono::seconds(used.tv_sec) + std::chrono::nanoseconds(used.tv_nsec);
}

}  // namespace pagewarm::monitor
