#include "daemon/profiler/samples.h"

#include <algorithm>
#include <chrono>
#include <cmath>
#include <tuple>
#include <utility>

#include "trace/phases.h"

namespace pagewarm::profiler {
namespace {

constexpr std::size_t max_hotspots = 20;

bool is_health_poll(std::string_view path) {
  return path == "/healthz" || path == "/readyz" || path == "/metrics" || path == "/api/status";
}

void fire(const trace::Request& whole) {
  const trace::Request request = trace::as_waited_for(whole);
  const trace::Category category = request.upstream ? trace::Category::proxy : trace::Category::request;
  if (!trace::is_page(request) || trace::failed_quickly(request)) {
    // Not the whole of a proxied request: an event stream or a WebSocket lasts for hours.
    if (request.upstream || !is_health_poll(request.path)) {
      trace::timed(category, "other", from_ms(request.upstream.value_or(request.ms)), request.bytes);
    }
    return;
  }
  const trace::PhaseTimes times = trace::phase_times(request);
  for (std::size_t phase = 0; phase < times.ms.size(); ++phase) {
    if (times.began(phase)) trace::timed(category, trace::phase_names[phase], from_ms(times.ms[phase]));
  }
  trace::timed(category, "page", from_ms(request.ms), request.bytes);
}

void fire(const trace::Probe& probe) {
  if (probe.ms) trace::timed(trace::Category::storage, "probe", from_ms(*probe.ms), probe.bytes.value_or(0));
}

void fire(const trace::Scan& scan) {
  if (scan.mode == "foreign") trace::timed(trace::Category::watch, "sweep", from_ms(scan.ms));
}

void fire(const trace::Seen& /*seen*/) { trace::count(trace::Category::watch, "seen"); }
void fire(const trace::Waste& waste) { trace::count(trace::Category::warm, "wasted", 1, waste.bytes); }
void fire(const auto& /*event*/) {}

void put(trace::Gauges& gauges, trace::Name name, double value) { gauges.values.push_back({name, value}); }

template <class Number>
void put(trace::Gauges& gauges, trace::Name name, std::optional<Number> value) {
  if (value) put(gauges, name, static_cast<double>(*value));
}

void put_stats(trace::Gauges& gauges, const ProcessStats& stats) {
  put(gauges, "cpu", stats.cpu_percent);
  put(gauges, "rss", stats.resident_mb);
  put(gauges, "heap", stats.heap_mb);
  put(gauges, "threads", stats.threads);
  put(gauges, "lagP50", stats.lag_p50_ms);
  put(gauges, "lagP99", stats.lag_p99_ms);
  put(gauges, "lagMax", stats.lag_max_ms);
}

void put_growth(trace::Gauges& gauges, const api::Status& before, const api::Status& now) {
  put(gauges, "readCalls", static_cast<double>(now.read_calls - before.read_calls));
  put(gauges, "readBytes", static_cast<double>(now.read_bytes - before.read_bytes));
  put(gauges, "hits", static_cast<double>(now.read_ahead.hits - before.read_ahead.hits));
  put(gauges, "misses", static_cast<double>(now.read_ahead.misses - before.read_ahead.misses));
}

void put_pages(trace::Gauges& gauges, const trace::Distribution& times) {
  put(gauges, "pages", static_cast<double>(times.count()));
  if (times.count() == 0) return;
  put(gauges, "pageP50", times.percentile(0.5));
  put(gauges, "pageP95", times.percentile(0.95));
  put(gauges, "pageMax", times.percentile(1));
}

void put_frames(trace::Gauges& gauges, const trace::Frames& frames) {
  put(gauges, "frameP50", frames.p50);
  put(gauges, "frameP95", frames.p95);
  put(gauges, "frameWorst", frames.worst);
  put(gauges, "framesDropped", frames.dropped);
  put(gauges, "refreshHz", frames.refresh_hz);
}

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

void fire_points(const trace::Line& line) {
  if (line.source.empty()) std::visit([](const auto& event) { fire(event); }, line.event);
}

ProcessSampler::ProcessSampler(loop::Loop& loop, Duration interval, trace::Recorder& recorder,
                               std::function<api::Status()> status)
    : recorder_(recorder),
      status_(std::move(status)),
      before_(status_()),
      meter_(loop, interval, [this](const ProcessStats& stats) { record(stats); }) {}

void ProcessSampler::take(const trace::Line& line) {
  const auto* request = std::get_if<trace::Request>(&line.event);
  if (request != nullptr && line.source.empty() && trace::is_page(*request) && !trace::failed_quickly(*request)) {
    page_ms_.add(trace::clamp_ms(trace::as_waited_for(*request).ms));
  }

  const auto* frames = std::get_if<trace::Frames>(&line.event);
  if (frames == nullptr || (frames_ && frames_->p95 > frames->p95)) return;
  frames_ = *frames;
  frames_->user.reset();
}

void ProcessSampler::record(const ProcessStats& stats) {
  trace::Gauges gauges;
  put_stats(gauges, stats);
  const api::Status earlier = std::exchange(before_, status_());
  put_growth(gauges, earlier, before_);
  put_pages(gauges, std::exchange(page_ms_, trace::Distribution()));
  if (const auto frames = std::exchange(frames_, std::nullopt)) put_frames(gauges, *frames);
  recorder_.add(Clock::now(), gauges);
}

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
  for (const auto& [point, count, bytes, ms] : totals) {
    rows.push_back({trace::name_of(point.category), point.name.text(), count, ms.percentile(0.5), ms.percentile(0.95),
                    ms.percentile(1), bytes});
  }
  std::ranges::sort(rows, std::greater{},
                    [](const api::Hotspot& row) { return std::tie(row.p95, row.max, row.count, row.name); });
  rows.resize(std::min(rows.size(), max_hotspots));
  return {std::move(rows)};
}

}  // namespace pagewarm::profiler
