#include "daemon/monitor/sampler.h"

#include <tuple>
#include <utility>

namespace pagewarm::monitor {
namespace {

void put(trace::Gauges& gauges, trace::Name name, double value) { gauges.values.emplace_back(name, value); }

template <class Number>
void put(trace::Gauges& gauges, trace::Name name, std::optional<Number> value) {
  if (value) put(gauges, name, static_cast<double>(*value));
}

void put_vitals(trace::Gauges& gauges, const Vitals& vitals) {
  put(gauges, "cpu", vitals.cpu_percent);
  put(gauges, "rss", vitals.resident_mb);
  put(gauges, "heap", vitals.heap_mb);
  put(gauges, "threads", vitals.threads);
  put(gauges, "lagP50", to_ms(vitals.lag_p50));
  put(gauges, "lagP99", to_ms(vitals.lag_p99));
  put(gauges, "lagMax", to_ms(vitals.lag_max));
}

void put_growth(trace::Gauges& gauges, const api::Status& before, const api::Status& now) {
  put(gauges, "readCalls", static_cast<double>(now.read_calls - before.read_calls));
  put(gauges, "readBytes", static_cast<double>(now.read_bytes - before.read_bytes));
  put(gauges, "hits", static_cast<double>(now.read_ahead.hits - before.read_ahead.hits));
  put(gauges, "misses", static_cast<double>(now.read_ahead.misses - before.read_ahead.misses));
}

void put_pages(trace::Gauges& gauges, const trace::Histogram& times) {
  put(gauges, "pages", static_cast<double>(times.count()));
  if (times.count() == 0) return;
  put(gauges, "pageP50", to_ms(times.percentile(0.5)));
  put(gauges, "pageP95", to_ms(times.percentile(0.95)));
  put(gauges, "pageMax", to_ms(times.max()));
}

void put_frames(trace::Gauges& gauges, const trace::Frames& frames) {
  put(gauges, "frameP50", frames.p50);
  put(gauges, "frameP95", frames.p95);
  put(gauges, "frameWorst", frames.worst);
  put(gauges, "framesDropped", frames.dropped);
  put(gauges, "refreshHz", frames.refresh_hz);
}

}  // namespace

ProcessSampler::ProcessSampler(loop::Loop& loop, Duration interval, trace::Recorder& recorder, Requests& requests,
                               std::function<api::Status()> status)
    : recorder_(recorder),
      requests_(requests),
      status_(std::move(status)),
      before_(status_()),
      meter_(loop, interval, [this](const Vitals& vitals) { record(vitals); }) {
  std::ignore = requests_.take_page_times();
}

void ProcessSampler::saw_frames(const trace::Frames& frames) {
  if (frames_ && frames_->p95 > frames.p95) return;
  frames_ = frames;
  frames_->user.reset();
}

void ProcessSampler::record(const Vitals& vitals) {
  trace::Gauges gauges;
  put_vitals(gauges, vitals);
  const api::Status earlier = std::exchange(before_, status_());
  put_growth(gauges, earlier, before_);
  put_pages(gauges, requests_.take_page_times());
  if (const auto frames = std::exchange(frames_, std::nullopt)) put_frames(gauges, *frames);
  recorder_.add(Clock::now(), std::move(gauges));
}

}  // namespace pagewarm::monitor
