#include "daemon/monitor/intake.h"

#include <fmt/core.h>

#include "daemon/monitor/replies.h"

namespace pagewarm::monitor {

void Intake::answer_browser(const http::ExchangePtr& exchange, http::PathMask mask) {
  if (exchange->request().method != "POST") return reply_with(exchange, api::TraceSwitch{tracer_.on()});
  take(exchange, {.kind = trace::Sender::Kind::browser, .mask = mask, .saw_frames = saw_frames_}, browsers_);
}

void Intake::answer_service(const http::ExchangePtr& exchange) {
  take(exchange, {.kind = trace::Sender::Kind::service}, services_);
}

void Intake::take(const http::ExchangePtr& exchange, trace::Sender sender, RateLimit& limit) {
  if (!tracer_.on()) return exchange->reply({204});
  const http::Request& request = exchange->request();
  const std::string who = request.address + " " + request.user;
  const TimePoint now = Clock::now();
  sender.user = request.user;
  sender.allowance = limit.allowance(who, now);

  const Result<trace::Receipt> receipt = trace::submit(tracer_, request.body, sender);
  if (!receipt) return exchange->reply_error(receipt.error());
  limit.spend(who, receipt->written + receipt->skipped, now);
  refused_ += receipt->skipped + receipt->past_allowance;

  if (receipt->past_allowance > 0) {
    const std::string why =
        fmt::format("events came faster than the limit of {:g} a second, so the last {} were dropped",
                    limit.per_second(), receipt->past_allowance);
    return exchange->reply_error(429, why, {{"Retry-After", "1"}});
  }
  http::Head head{204};
  if (receipt->skipped > 0) {
    head.headers.emplace_back("Pagewarm-Skipped", fmt::format("{}; {}", receipt->skipped, receipt->first_problem));
  }
  exchange->reply(std::move(head));
}

}  // namespace pagewarm::monitor
