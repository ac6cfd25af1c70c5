#include "tools/report/analysis/analysis.h"

#include <algorithm>
#include <cmath>
#include <optional>
#include <tuple>
#include <utility>

#include "tools/report/analysis/correlator.h"
#include "tools/report/analysis/reading.h"
#include "tools/report/analysis/sorter.h"

namespace pagewarm::report {
namespace {

constexpr std::size_t slowest_listed = 10;

/// About how much of the time goes to reading lines. The rest goes to correlating them.
constexpr double reading_share = 0.8;

/// Sends sorted moments to one correlator after another, and keeps what they find.
class SecondPass {
 public:
  SecondPass(Analysis& analysis, const Options& options) : analysis_(analysis), options_(options) {}

  void add(const Moment& moment) {
    if (!correlator_ || moment.origin != origin_) begin(moment.origin);
    correlator_->add(moment);
    if (options_.timelines) draw(moment);
  }

  void finish() {
    if (correlator_) analysis_.origins[origin_].findings = correlator_->finish();
  }

 private:
  void begin(OriginId origin) {
    finish();
    origin_ = origin;
    correlator_.emplace(options_.slow_ms, [this](const Load& load) { settled(load); });
  }

  Timeline& timeline() { return analysis_.origins[origin_].timeline; }

  void draw(const Moment& moment) {
    if (const auto* lag = std::get_if<Lag>(&moment.what))
      timeline().mark(Timeline::Layer::lag, moment.start, lag->worst);
    if (std::holds_alternative<Scanning>(moment.what)) timeline().mark_scan(moment.start, moment.end());
    const auto* read = std::get_if<Read>(&moment.what);
    if (read != nullptr && read->is_sample() && moment.ms > 0) {
      timeline().mark(Timeline::Layer::probe, moment.start, moment.ms);
    }
  }

  void settled(const Load& load) {
    if (options_.timelines) {
      timeline().mark(load.slow ? Timeline::Layer::slow_load : Timeline::Layer::fast_load, load.start, load.ms);
    }
    if (!load.slow) return;
    auto& slowest = analysis_.slowest;
    const auto place = std::ranges::find_if(slowest, [&](const SlowLoad& other) {
      return std::tie(load.ms, other.load.start) > std::tie(other.load.ms, load.start);
    });
    slowest.insert(place, {load});
    if (slowest.size() > slowest_listed) slowest.pop_back();
  }

  Analysis& analysis_;
  const Options& options_;
  OriginId origin_ = 0;
  std::optional<Correlator> correlator_;
};

}  // namespace

Result<Analysis> analyse(const Inputs& inputs, const Options& options) {
  Sorter sorter(options.sort_memory_bytes, options.temporary_folders);
  auto analysis = read_lines(inputs, options, sorter, [&](double done) { options.progress(done * reading_share); });
  if (!analysis) return analysis;

  SecondPass pass(*analysis, options);
  std::uint64_t done = 0;
  const auto drained = sorter.drain([&](const Moment& moment) {
    pass.add(moment);
    if (++done % Sorter::run_moments != 0) return;
    options.progress(std::lerp(reading_share, 1.0, static_cast<double>(done) / static_cast<double>(sorter.size())));
  });
  if (!drained) return fail(drained.error());
  pass.finish();

  analysis->slow_ms = options.slow_ms;
  for (SlowLoad& slow : analysis->slowest) slow.path = analysis->figures.slow_paths.find(slow.load.path);
  std::ranges::sort(analysis->origins, {},
                    [](const Origin& origin) { return std::tie(origin.machine, origin.source); });
  return analysis;
}

}  // namespace pagewarm::report
