#include "daemon/monitor/samples.h"

#include <algorithm>
#include <chrono>
#include <cmath>
#include <functional>
#include <tuple>

namespace pagewarm::monitor {
namespace {

constexpr std::size_t max_hotspots = 20;

double thousandths(double value) { return std::round(value * 1000) / 1000; }

void name_sample(api::Sample& out, const char* kind, const trace::Point& point) {
  out.kind = kind;
  out.category = trace::name_of(point.category);
  out.name = point.name.text();
}

void fill_sample(api::Sample& out, const trace::Span& span) {
  name_sample(out, span.took ? "span" : "event", span.point);
  if (span.took) {
    out.ms = thousandths(to_ms(*span.took));
  } else {
    out.count = span.count;
  }
  if (span.bytes > 0) out.bytes = span.bytes;
}

void fill_sample(api::Sample& out, const trace::Marker& marker) {
  name_sample(out, "marker", marker.point);
  if (!marker.note.empty()) out.note = marker.note;
}

void fill_sample(api::Sample& out, const trace::Gauges& gauges) {
  out.kind = "process";
  out.values.emplace();
  for (const auto& [name, value] : gauges.values) out.values->emplace(name.text(), thousandths(value));
}

}  // namespace

api::Samples samples_in(const trace::Recorder::Page& page) {
  const Duration to_wall = std::chrono::system_clock::now().time_since_epoch() - Clock::now().time_since_epoch();
  api::Samples out{.cursor = page.cursor, .missed = page.missed};
  for (const trace::Sample& sample : page.samples) {
    api::Sample& shaped = out.samples.emplace_back();
    shaped.seq = sample.sequence;
    shaped.t = (sample.at.time_since_epoch() + to_wall) / 1ms;
    std::visit([&](const auto& what) { fill_sample(shaped, what); }, sample.what);
  }
  return out;
}

api::Hotspots hotspots_among(const std::vector<trace::PointTotals>& totals) {
  std::vector<api::Hotspot> rows;
  rows.reserve(totals.size());
  for (const auto& [point, count, bytes, durations] : totals) {
    const auto ms_at = [&times = durations](double fraction) { return thousandths(to_ms(times.percentile(fraction))); };
    rows.push_back(
        {trace::name_of(point.category), point.name.text(), count, ms_at(0.5), ms_at(0.95), ms_at(1), bytes});
  }
  std::ranges::sort(rows, std::greater{},
                    [](const api::Hotspot& row) { return std::tie(row.p95, row.max, row.count, row.name); });
  rows.resize(std::min(rows.size(), max_hotspots));
  return {std::move(rows)};
}

}  // namespace pagewarm::monitor
