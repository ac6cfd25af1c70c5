#include "daemon/api/why.h"

#include "daemon/api/shape.h"

namespace pagewarm::api {

void fields(Interval& interval, auto field) {
  field("t", interval.t);
  field("pageP50", interval.page_p50);
  field("pageP95", interval.page_p95);
  field("hits", interval.hits);
  field("misses", interval.misses);
}

void fields(WakeUp& wake_up, auto field) {
  field("t", wake_up.t);
  field("ms", wake_up.ms);
  field("by", wake_up.by);
  field("path", wake_up.path);
  field("hidden", wake_up.hidden);
}

void fields(Period& period, auto field) {
  field("from", period.from);
  field("to", period.to);
}

void fields(Why& why, auto field) {
  field("cause", why.cause);
  field("confidence", why.confidence);
  field("headline", why.headline);
  field("summary", why.summary);
  field("mood", why.mood);
  field("over", why.over);
  field("basis", why.basis);
  field("evidence", why.evidence);
  field("advice", why.advice);
  field("failed", why.failed);
  field("wakeUps", why.wake_ups);
  field("now", why.now);
  field("intervals", why.intervals);
}

std::string to_json(const Why& why) { return json_of(why); }

verdict::Setup setup_in(const Status& status) {
  return {.has_servers = !status.servers.empty(),
          .wakes_disks = status.wake_disks,
          .is_deck_full = status.read_ahead.deck_left_out > 0};
}

}  // namespace pagewarm::api
