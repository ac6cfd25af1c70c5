#pragma once

#include <memory>
#include <optional>

#include "daemon/api/status.h"
#include "daemon/http/exchange.h"
#include "daemon/monitor/data_chores.h"
#include "daemon/monitor/probe.h"
#include "daemon/monitor/vitals.h"
#include "trace/tracer.h"
#include "trace/writer.h"

namespace pagewarm::monitor {

/// The trace's switch, and the timers that run only while it is on. Loop thread only.
class Tracing {
 public:
  Tracing(loop::Loop& loop, trace::Tracer& tracer, StorageProbe& probe, DataChores& chores,
          trace::Writer::Options options);
  Tracing(const Tracing&) = delete;

  /// `PUT /api/trace`.
  void answer_switch(const http::ExchangePtr& exchange);

  [[nodiscard]] api::TraceStatus status() const;
  bool flush(Duration limit) { return writer_->flush(limit); }

 private:
  void follow_tracer();

  loop::Loop& loop_;
  trace::Tracer& tracer_;
  StorageProbe& probe_;
  DataChores& chores_;
  std::optional<VitalsMeter> meter_;
  std::shared_ptr<Tracing*> self_ = std::make_shared<Tracing*>(this);  ///< For news that arrives after this has gone.
  std::shared_ptr<trace::Writer> writer_;
};

}  // namespace pagewarm::monitor
