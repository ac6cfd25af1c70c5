#include "tests/tools/report/planted.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <random>
#include <stdexcept>

#include "tests/support/scratch.h"

namespace pagewarm::report {
namespace {

constexpr double think_ms = 2500, hour = 3'600'000, loop_period = 5000, probe_period = 60'000;

/// What each step of one load takes.
struct Steps {
  double access, stat, open, first, rest, net, service, queue, download;
  bool cold;
};

class Planter {
 public:
  explicit Planter(const Planted& planted)
      : plan_(planted), random_(planted.seed * 16 + static_cast<unsigned>(planted.cause)) {}

  Lines lines() && {
    add(midnight, trace::Switched{true});
    for (int session = 0; session < plan_.sessions; ++session) read_for_a_while(midnight + (session + 1) * hour);
    return std::move(lines_);
  }

 private:
  double between(double low, double high) { return std::uniform_real_distribution(low, high)(random_); }
  bool happens(double chance) { return between(0, 1) < chance; }
  double about(double ms) { return ms * std::lognormal_distribution(0.0, 0.35)(random_); }
  double delay() { return plan_.delay_ms * between(1, 3); }
  void add(double t, const auto& event) { lines_.push_back(line_at(t, event, plan_.source)); }

  Steps usual_steps() {
    return {about(0.2), about(1), about(0.6), about(12) * plan_.read_factor, about(9) * plan_.read_factor, about(1),
            about(30),  about(2), about(8),   !happens(plan_.warmed)};
  }

  void slow_down(Steps& steps, Cause cause, double start, double share) {
    const double ms = delay();
    if (cause == Cause::standby && start < awake_at_) {
      (happens(0.5) ? steps.first : steps.open) += awake_at_ - start;
      steps.cold = true;
    }
    if (!happens(cause == Cause::scan ? std::max(share, 0.6) : share)) return;
    if (cause == Cause::storage || (cause == Cause::scan && start >= scan_from_ && start <= scan_to_)) {
      steps.first += 0.7 * ms;
      steps.rest += 0.3 * ms;
      steps.cold = true;
    }
    if (cause == Cause::metadata) (happens(0.5) ? steps.stat : steps.open) += ms;
    if (cause == Cause::network) (plan_.only_browser_sees_network ? steps.download : steps.net) += ms;
    if (cause == Cause::browser_queue) steps.queue += ms;
    if (cause == Cause::upstream) steps.service += ms;
    if (cause == Cause::event_loop) {
      (happens(0.5) ? steps.first : happens(0.5) ? steps.stat : steps.access) += ms;
      double& lag = lags_[static_cast<std::int64_t>((start + ms) / loop_period) + 1];
      lag = std::max(lag, ms * between(0.8, 1.1));
    }
  }

  void read_for_a_while(double from) {
    const double length = plan_.loads_per_session * think_ms;
    scan_from_ = from + between(0, 0.65 * length);
    scan_to_ = scan_from_ + 0.35 * length;
    awake_at_ = from + between(4000, 12000);
    add(scan_to_, trace::Scan{"full", scan_to_ - scan_from_});
    for (int page = 0; page < plan_.loads_per_session; ++page) {
      load(from + page * think_ms + (page > 0 ? between(0, 1000) : 0), page % 10 == 0);
    }
    for (int i = 0; (i + 0.5) * probe_period < length; ++i) probe(from + (i + 0.5) * probe_period);
    for (auto tick = static_cast<std::int64_t>(from / loop_period);
         static_cast<double>(tick - 3) * loop_period < from + length; ++tick) {
      const double lag = std::max(lags_[tick], plan_.innocent_lag && happens(0.08) ? delay() : about(2));
      add(static_cast<double>(tick) * loop_period, trace::LoopLag{0.2, lag / 2, lag, about(3), 60, 20});
    }
  }

  void load(double start, bool begins_batch) {
    const std::string path = fmt::format("/files/A/{}/{}.jpg", loads_ / 30, loads_ % 30);
    Steps steps = usual_steps();
    slow_down(steps, plan_.cause, start, plan_.share);
    if (plan_.second) slow_down(steps, *plan_.second, start, plan_.share / 2);
    ++loads_;
    if (loads_ % 37 == 0 && loads_ / 37 <= plan_.outliers)
      (happens(0.5) ? steps.first : steps.net) += between(400, 2500);
    const double idle_s = std::max(start - last_use_, 0.0) / 1000;
    if (plan_.mode == Mode::proxy || (plan_.mode == Mode::watch && plan_.optional_fields)) {
      add(start + 3, trace::Seen{path, !steps.cold});
    }
    if (plan_.mode != Mode::serve && begins_batch) batch(start + 10, idle_s);
    if (plan_.mode != Mode::watch) request(start, path, steps, idle_s);
    last_use_ = start + steps.first + steps.open;
  }

  void request(double start, const std::string& path, const Steps& steps, double idle_s) {
    const double stat = steps.access + steps.stat, open = stat + steps.open;
    const double first = open + steps.first + (plan_.mode == Mode::proxy ? steps.service : 0);
    const double ms = first + steps.rest + steps.net;
    trace::Request request{.method = "GET", .path = path, .status = 200, .ms = ms, .net_wait = steps.net};
    if (plan_.mode == Mode::proxy) {
      request.upstream = first + steps.rest;
      request.image = true;
    } else {
      request.access = steps.access;
      request.stat = stat;
      request.open = open;
      request.first = first;
      request.read_end = ms - steps.net / 10;
      request.disk = steps.first + steps.rest;
      if (plan_.optional_fields) request.idle_s = idle_s;
      if (plan_.optional_fields) request.cache = steps.cold ? "cold" : "warm";
    }
    add(start + ms, request);
    add(start + ms + steps.download + between(0, 2000), trace::Resource{.path = path,
                                                                        .queue = steps.queue,
                                                                        .ttfb = first + 3,
                                                                        .download = ms - first + steps.download,
                                                                        .total = steps.queue + ms + 3 + steps.download,
                                                                        .server = stat});
  }

  /// Probes and batches are always cold, so they meet slow storage every time.
  Steps cold_read(double start) {
    Steps steps = usual_steps();
    if (plan_.cause != Cause::event_loop) slow_down(steps, plan_.cause, start, 1);
    return steps;
  }

  void probe(double start) {
    const Steps steps = cold_read(start);
    const double ms = steps.stat + steps.open + steps.first + steps.rest;
    add(start + ms, trace::Probe{steps.stat + steps.open, steps.first, ms, 500'000});
  }

  void batch(double start, double idle_s) {
    const Steps steps = cold_read(start);
    const double first = steps.open + steps.first;
    const double rest = 29 * (plan_.cause == Cause::storage ? first : about(20));
    trace::Ahead batch{.tag = "A/1", .files = 30, .done = 30, .bytes = 18'000'000, .ms = first + rest};
    if (plan_.optional_fields) batch.first_ms = first;
    if (plan_.optional_fields) batch.idle_s = idle_s;
    add(start + batch.ms, batch);
  }

  Planted plan_;
  std::mt19937 random_;
  Lines lines_;
  std::map<std::int64_t, double> lags_;
  double scan_from_ = 0, scan_to_ = 0, awake_at_ = 0, last_use_ = midnight;
  int loads_ = 0;
};

}  // namespace

Lines plant(const Planted& planted) { return Planter(planted).lines(); }

std::string joined(const Lines& lines) { return fmt::format("{}", fmt::join(lines, "")); }

Lines operator+(Lines first, const Lines& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

Report report_of(const std::vector<Lines>& machines, const Options& options) {
  const support::Scratch scratch;
  Inputs inputs;
  for (const Lines& lines : machines) {
    inputs.files.push_back({scratch / std::to_string(inputs.files.size()), inputs.files.size()});
    inputs.machines.push_back(fmt::format("machine{}", inputs.files.size()));
    support::write_file(inputs.files.back().path, joined(lines));
  }
  auto analysis = analyse(inputs, options);
  if (!analysis) throw std::runtime_error(analysis.error().message);
  return report_on(std::move(*analysis));
}

}  // namespace pagewarm::report
