#include "daemon/profiler/process_stats.h"

#include <fmt/core.h>
#include <malloc.h>

#include <cerrno>
#include <ctime>
#include <fstream>
#include <utility>

#include "base/text.h"
#include "trace/phases.h"

namespace pagewarm::profiler {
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

std::optional<double> in_units(const Result<std::uint64_t>& figure, double unit) {
  return figure ? std::optional(static_cast<double>(*figure) / unit) : std::nullopt;
}

ProcessStats with_memory(ProcessStats stats) {
  const ProcessFigures process = read_process();
  stats.resident_mb = in_units(process.resident_bytes, 1 << 20);
  stats.heap_mb = in_units(process.heap_bytes, 1 << 20);
  stats.threads = in_units(process.threads, 1);
  return stats;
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

ProcessMeter::ProcessMeter(loop::Loop& loop, Duration interval, std::function<void(const ProcessStats&)> report)
    : interval_(interval),
      report_(std::move(report)),
      cpu_at_start_(cpu_time()),
      reader_(loop, "stats", {.threads = 1, .queue = 4}),
      timer_(loop, [this] { ticked(); }) {
  timer_.every(tick);
}

void ProcessMeter::ticked() {
  const TimePoint now = Clock::now();
  lags_ms_.add(trace::clamp_ms(to_ms(now - std::exchange(last_tick_, now) - tick)));
  // The nearest tick, rather than the first one after, keeps the intervals their length on average.
  if (now - began_ >= interval_ - tick / 2) close_interval(now);
}

void ProcessMeter::close_interval(TimePoint now) {
  const Duration cpu = cpu_time();
  const ProcessStats stats{lags_ms_.percentile(0.5), lags_ms_.percentile(0.99), lags_ms_.percentile(1),
                           100 * to_seconds(cpu - cpu_at_start_) / to_seconds(now - began_)};
  began_ = now;
  cpu_at_start_ = cpu;
  lags_ms_ = trace::Distribution();
  if (!reader_.run([stats] { return with_memory(stats); }, report_)) report_(stats);
}

}  // namespace pagewarm::profiler
