#include "trace/verdict/analysis.h"

#include <algorithm>
#include <cmath>
#include <tuple>
#include <utility>

namespace pagewarm::verdict {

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
}

Analysis Analyser::finish() && {
  end_origin();
  for (SlowLoad& slow : analysis_.slowest) slow.path = analysis_.figures.slow_paths.find(slow.load.path);
  std::ranges::sort(analysis_.origins, {},
                    [](const Origin& origin) { return std::tie(origin.machine, origin.source); });
  return std::move(analysis_);
}

void Analyser::end_origin() {
  if (correlator_) analysis_.origins[origin_].findings = correlator_->finish();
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

}  // namespace pagewarm::verdict
