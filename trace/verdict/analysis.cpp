#include "trace/verdict/analysis.h"

#include <algorithm>
#include <cmath>
#include <tuple>
#include <utility>

#include "trace/verdict/aggregator.h"
#include "trace/verdict/blame.h"

namespace pagewarm::verdict {
namespace {

/// By time. Of two that began together, the longer one is the wake-up.
auto order_of(const WakeUp& wake_up) { return std::tuple(wake_up.start, -wake_up.ms, wake_up.hash, wake_up.by); }

}  // namespace

void Timeline::mark(Layer layer, std::int64_t t, float ms) {
  const auto row = static_cast<std::size_t>(std::lround(std::log10(std::max(ms, 1.0F)) * rows_per_decade));
  columns_[t / column_ms_].layers[static_cast<std::size_t>(layer)][std::min(row, rows - 1)] = true;
  while (columns_.size() > max_columns) widen();
}

void Timeline::mark_scan(std::int64_t start, std::int64_t end) {
  while (std::cmp_greater((end - start) / column_ms_, max_columns)) widen();
  for (std::int64_t column = start / column_ms_; column <= end / column_ms_; ++column) columns_[column].scan = true;
  while (columns_.size() > max_columns) widen();
}

void Timeline::widen() {
  column_ms_ *= 2;
  for (const auto& [number, narrow] : std::exchange(columns_, {})) {
    Column& wide = columns_[number / 2];
    wide.scan = wide.scan || narrow.scan;
    for (std::size_t layer = 0; layer < wide.layers.size(); ++layer) wide.layers[layer] |= narrow.layers[layer];
  }
}

void Analyser::add(const Record& record) {
  if (!correlator_ || record.origin != origin_) {
    end_origin();
    origin_ = record.origin;
    correlator_.emplace(analysis_.slow_ms, [this](const Load& load) { settled(load); });
  }
  correlator_->add(record);
  if (draws_timelines_) draw(record);
  if (const auto* hidden = std::get_if<HiddenWakeUp>(&record.what)) {
    note({.start = record.start, .ms = record.ms, .by = Read::Kind::batch, .hidden = true, .hash = hidden->path});
  }
}

Analysis Analyser::finish() && {
  end_origin();
  for (SlowLoad& slow : analysis_.slowest) slow.path = analysis_.figures.slow_paths.find(slow.load.path);
  constexpr std::ptrdiff_t max_wake_ups_listed = 20;
  std::vector<WakeUp>& wake_ups = analysis_.wake_ups;
  std::ranges::sort(wake_ups, {}, order_of);
  wake_ups.erase(wake_ups.begin(), wake_ups.end() - std::min(max_wake_ups_listed, std::ssize(wake_ups)));
  for (WakeUp& wake_up : wake_ups) wake_up.path = analysis_.figures.slow_paths.find(wake_up.hash);
  std::ranges::sort(analysis_.origins, {},
                    [](const Origin& origin) { return std::tie(origin.machine, origin.source); });
  return std::move(analysis_);
}

void Analyser::end_origin() {
  if (!correlator_) return;
  Findings& found = analysis_.origins[origin_].findings = correlator_->finish();
  found.is_recent = analysis_.is_recent;
  std::optional<Idle> standby = standby_after(found.loads);
  if (!standby) standby = standby_after(Tally(found.loads) += found.samples);
  std::ranges::sort(suspected_, {}, order_of);
  std::int64_t awake_at = 0;
  for (WakeUp& wake_up : std::exchange(suspected_, {})) {
    // Several reads may wait out one wake-up.
    if (wake_up.start < awake_at || !(wake_up.hidden || (standby && wake_up.idle.length >= standby))) continue;
    awake_at = wake_up.start + static_cast<std::int64_t>(wake_up.ms);
    analysis_.wake_ups.push_back(std::move(wake_up));
  }
}

void Analyser::note(WakeUp wake_up) {
  constexpr std::size_t max_suspected = 1024;
  suspected_.push_back(std::move(wake_up));
  if (suspected_.size() > max_suspected) suspected_.pop_front();
}

void Analyser::draw(const Record& record) {
  if (const auto* lag = std::get_if<Lag>(&record.what)) timeline().mark(Timeline::Layer::lag, record.start, lag->worst);
  if (std::holds_alternative<Scanning>(record.what)) timeline().mark_scan(record.start, record.end());
  const auto* read = std::get_if<Read>(&record.what);
  if (read != nullptr && read->is_sample() && record.ms > 0) {
    timeline().mark(Timeline::Layer::probe, record.start, record.ms);
  }
}

void Analyser::settled(const Load& load) {
  constexpr std::size_t max_listed = 10;
  // A service's own read names the file, where a request to it may not.
  const bool has_a_read_of_its_own = load.times[Phase::cold_upstream] > 0 && load.idle.measured;
  if (load.waking_ms() > 0 && load.idle.length != Idle::none && !load.idle.queued && !has_a_read_of_its_own) {
    note({.start = load.start, .ms = load.waking_ms(), .idle = load.idle, .by = load.kind, .hash = load.path});
  }
  if (load.kind >= Read::Kind::probe) return;
  if (draws_timelines_) {
    timeline().mark(load.slow ? Timeline::Layer::slow_load : Timeline::Layer::fast_load, load.start, load.ms);
  }
  if (!load.slow) return;
  auto& slowest = analysis_.slowest;
  const auto place = std::ranges::find_if(slowest, [&](const SlowLoad& other) {
    return std::tie(load.ms, other.load.start) > std::tie(other.load.ms, load.start);
  });
  slowest.insert(place, {load});
  if (slowest.size() > max_listed) slowest.pop_back();
}

Analysis analyse_recent(const std::function<void(const LineSink&)>& read, bool draws_timelines) {
  constexpr std::size_t max_origins = 16;
  std::vector<Origin> origins(1);
  trace::LineCounts lines;
  Aggregator aggregator(trace::default_slow_ms);
  read([&](const trace::Line& line) {
    ++lines.read;
    const auto id = static_cast<OriginId>(std::ranges::find(origins, line.source, &Origin::source) - origins.begin());
    if (id == max_origins) return;
    if (id == origins.size()) origins.push_back({.source = std::string(line.source)});
    aggregator.add(line, id);
  });
  std::sort(aggregator.records.begin(), aggregator.records.end());
  Analyser analyser({trace::default_slow_ms, true, lines, std::move(aggregator.figures), std::move(origins)},
                    draws_timelines);
  for (const Record& record : aggregator.records) analyser.add(record);
  return std::move(analyser).finish();
}

}  // namespace pagewarm::verdict
