#pragma once

#include <functional>
#include <memory>
#include <optional>

#include "daemon/api/status.h"
#include "daemon/data/folder.h"
#include "daemon/http/summary.h"
#include "daemon/monitor/probe.h"
#include "daemon/profiler/process_stats.h"
#include "trace/tracer.h"
#include "trace/writer.h"

namespace pagewarm::monitor {

/// Emits the event of a request, unless that only exists because someone is measuring.
void write_request(trace::Tracer& tracer, const http::Summary& summary);

/// The trace's switch, and the timers that run only while it is on. It also logs each step of the calendar clock, since
/// the times in the trace and the log step with it. Loop thread only.
class Tracing {
 public:
  /// `write_state` is called with each `loop` line.
  Tracing(loop::Loop& loop, trace::Tracer& tracer, StorageProbe& probe, data::Folder& data,
          std::function<void()> write_state, trace::Writer::Options options);
  Tracing(const Tracing&) = delete;

  /// `PUT /api/trace`.
  void answer_switch(const http::ExchangePtr& exchange);

  [[nodiscard]] api::TraceStatus status() const;
  bool flush(Duration limit) { return writer_->flush(limit); }

 private:
  void follow_tracer();
  void check_clock();

  loop::Loop& loop_;
  trace::Tracer& tracer_;
  StorageProbe& probe_;
  data::Folder& data_;
  std::function<void()> write_state_;
  std::optional<profiler::ProcessMeter> meter_;
  Duration calendar_offset_;  ///< From the clock that never steps.
  loop::Timer clock_timer_;
  std::shared_ptr<Tracing*> self_ = std::make_shared<Tracing*>(this);  ///< For news that arrives after this has gone.
  std::shared_ptr<trace::Writer> writer_;
};

}  // namespace pagewarm::monitor
