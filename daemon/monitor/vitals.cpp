#include "daemon/monitor/vitals.h"

#include <algorithm>
#include <utility>

#include "daemon/monitor/process.h"

namespace pagewarm::monitor {
namespace {

std::optional<double> in_units(const Result<std::uint64_t>& figure, double unit) {
  return figure ? std::optional(static_cast<double>(*figure) / unit) : std::nullopt;
}

Vitals with_memory(Vitals vitals) {
  const ProcessFigures process = read_process();
  vitals.resident_mb = in_units(process.resident_bytes, 1 << 20);
  vitals.heap_mb = in_units(process.heap_bytes, 1 << 20);
  vitals.threads = in_units(process.threads, 1);
  return vitals;
}

}  // namespace

VitalsMeter::VitalsMeter(loop::Loop& loop, Duration interval, std::function<void(const Vitals&)> report)
    : interval_(interval),
      report_(std::move(report)),
      cpu_at_start_(cpu_time()),
      reader_(loop, "vitals", {.threads = 1, .queue = 4}),
      timer_(loop, [this] { ticked(); }) {
  timer_.every(tick);
}

void VitalsMeter::ticked() {
  const TimePoint now = Clock::now();
  lags_.add(std::max(now - std::exchange(last_tick_, now) - tick, Duration{}));
  // The nearest tick, rather than the first one after, keeps the intervals their length on average.
  if (now - began_ >= interval_ - tick / 2) close_interval(now);
}

void VitalsMeter::close_interval(TimePoint now) {
  const Duration cpu = cpu_time();
  const Vitals vitals{lags_.percentile(0.5), lags_.percentile(0.99), lags_.max(),
                      100 * to_seconds(cpu - cpu_at_start_) / to_seconds(now - began_)};
  began_ = now;
  cpu_at_start_ = cpu;
  lags_ = {};
  if (!reader_.run([vitals] { return with_memory(vitals); }, report_)) report_(vitals);
}

}  // namespace pagewarm::monitor
