#include "daemon/monitor/tracing.h"

#include <utility>

#include "daemon/monitor/replies.h"

namespace pagewarm::monitor {
namespace {

constexpr Duration loop_line_interval = 5s;

trace::LoopLag loop_line(const Vitals& vitals) {
  return {to_ms(vitals.lag_p50), to_ms(vitals.lag_p99),          to_ms(vitals.lag_max),
          vitals.cpu_percent,    vitals.resident_mb.value_or(0), vitals.heap_mb.value_or(0)};
}

}  // namespace

Tracing::Tracing(loop::Loop& loop, trace::Tracer& tracer, StorageProbe& probe, DataChores& chores,
                 trace::Writer::Options options)
    : loop_(loop), tracer_(tracer), probe_(probe), chores_(chores) {
  options.switched = [mailbox = loop.mailbox(), self = std::weak_ptr(self_)] {
    mailbox->post([self] {
      if (const auto tracing = self.lock()) (*tracing)->follow_tracer();
    });
  };
  writer_ = std::make_shared<trace::Writer>(tracer, std::move(options));
}

void Tracing::follow_tracer() {
  const bool on = tracer_.on();
  if (on == meter_.has_value()) return;
  if (on) {
    meter_.emplace(loop_, loop_line_interval, [this](const Vitals& vitals) { tracer_.write(loop_line(vitals)); });
    probe_.start();
  } else {
    meter_.reset();
    probe_.stop();
  }
}

void Tracing::answer_switch(const http::ExchangePtr& exchange) {
  const Result<api::TraceSwitch> asked = body_as<api::TraceSwitch>(exchange);
  if (!asked) return exchange->reply_error(asked.error());
  if (!asked->on) return exchange->reply_error(400, R"(expected {"on":true} or {"on":false})");
  if (writer_->options().forced) {
    if (*asked->on) return reply_with(exchange, *asked);
    return exchange->reply_error(409, "--trace or PERF_TRACE keeps the trace on; restart pagewarmd without it");
  }
  chores_.run([writer = writer_, on = *asked->on] { return writer->set_flag(on); },
              [this, exchange](const Result<>& switched) {
                if (!switched) return exchange->reply_error(switched.error());
                reply_with(exchange, api::TraceSwitch{tracer_.on()});
              });
}

api::TraceStatus Tracing::status() const {
  const trace::Writer::Options& options = writer_->options();
  return {tracer_.on(), options.forced, options.folder, writer_->written(), writer_->dropped()};
}

}  // namespace pagewarm::monitor
