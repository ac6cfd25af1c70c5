#include "daemon/monitor/event_ingest.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "daemon/profiler/routes.h"

namespace pagewarm::monitor {

double RateLimit::tokens_in(TimePoint full_at, Rate rate, TimePoint now) {
  return rate.burst - to_seconds(std::max(full_at, now) - now) * rate.per_second;
}

void RateLimit::drain(TimePoint& full_at, Rate rate, std::size_t tokens, TimePoint now) {
  full_at = std::max(full_at, now) + from_seconds(static_cast<double>(tokens) / rate.per_second);
}

std::size_t RateLimit::allowance(const std::string& sender, TimePoint now) const {
  const auto found = senders_.find(sender);
  const double own = found == senders_.end() ? each_.burst : tokens_in(found->second, each_, now);
  return std::lround(std::max(std::min(own, tokens_in(everyone_, all_, now)), 0.0));
}

void RateLimit::spend(const std::string& sender, std::size_t tokens, TimePoint now) {
  drain(everyone_, all_, tokens, now);
  drain(senders_[sender], each_, tokens, now);
  if (senders_.size() <= max_senders) return;
  // Forgetting a sender fills its bucket, so the one that is nearest to full goes.
  senders_.erase(std::ranges::min_element(senders_, {}, [](const auto& entry) { return entry.second; }));
}

void EventIngest::answer_browser(const http::ExchangePtr& exchange, http::PathMask mask) {
  if (exchange->request().method != "POST") return profiler::reply_with(exchange, api::TraceSwitch{tracer_.on()});
  take(exchange, {.kind = trace::Sender::Kind::browser, .mask = mask}, browsers_);
}

void EventIngest::answer_service(const http::ExchangePtr& exchange) {
  take(exchange, {.kind = trace::Sender::Kind::service}, services_);
}

void EventIngest::take(const http::ExchangePtr& exchange, trace::Sender sender, RateLimit& limit) {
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
