#include "daemon/monitor/requests.h"

#include <algorithm>
#include <utility>

#include "trace/measure.h"

namespace pagewarm::monitor {
namespace {

/// Requests that only exist because someone is measuring. They would bury the ones being measured.
bool is_measuring(const http::Request& request) {
  const std::string_view route = request.route;
  return route.starts_with("/api/profiler/") || route.ends_with("/client") || route == "/api/events" ||
         (route == "/api/status" && request.trusted);
}

bool is_health_poll(std::string_view route) {
  return route == "/healthz" || route == "/readyz" || route == "/metrics" || route == "/api/status";
}

std::optional<double> optional_ms(std::optional<Duration> duration) {
  return duration ? std::optional(to_ms(*duration)) : std::nullopt;
}

std::optional<Duration> between(std::optional<Duration> from, std::optional<Duration> to) {
  return from && to ? std::optional(*to - *from) : std::nullopt;
}

}  // namespace

PhaseTimes phase_times(const http::Summary& summary) {
  const http::Phases& at = summary.phases;
  std::optional<Duration> read_rest = between(at.first, at.read_end);
  if (read_rest) {
    // Later chunks are only read as the client takes earlier ones, and that wait is not the storage's.
    const Duration wait_after_reading = std::min(summary.net_wait, summary.total - *at.read_end);
    read_rest = std::max(*read_rest - (summary.net_wait - wait_after_reading), Duration{});
  }
  PhaseTimes times{at.access,
                   between(at.access, at.stat),
                   between(at.stat, at.open),
                   between(at.open, at.first),
                   read_rest,
                   summary.net_wait,
                   at.upstream};

  // A request that timed out or was given up on spent the rest of its time in the phase that it never finished.
  const std::array marks{at.access, at.stat, at.open, at.first, at.read_end};
  const auto unfinished = std::ranges::find(marks, std::optional<Duration>());
  if (at.access && unfinished != marks.end() && (summary.aborted || summary.status >= 500)) {
    times[unfinished - marks.begin()] =
        std::max(summary.total - **std::prev(unfinished) - summary.net_wait, Duration{});
  }
  return times;
}

void Requests::observe(const http::Summary& summary) {
  const bool is_page = summary.phases.access || summary.phases.image.value_or(false);
  if (!is_page && is_measuring(summary.request)) return;

  ++totals_.by_status_class[std::clamp(summary.status / 100, 1, 5) - 1];
  totals_.aborted += summary.aborted ? 1 : 0;
  totals_.bytes += summary.bytes;
  if (is_page) {
    count_page(summary);
  } else if (summary.phases.upstream) {
    // Not the whole request: an event stream or a WebSocket lasts for hours.
    trace::timed(trace::Category::proxy, "other", *summary.phases.upstream, summary.bytes);
  } else if (!is_health_poll(summary.request.route)) {
    trace::timed(trace::Category::request, "other", summary.total, summary.bytes);
  }
  if (tracer_.on()) write_line(summary);
}

void Requests::count_page(const http::Summary& summary) {
  const trace::Category category = summary.phases.upstream ? trace::Category::proxy : trace::Category::request;
  const PhaseTimes times = phase_times(summary);
  for (std::size_t phase = 0; phase < times.size(); ++phase) {
    if (!times[phase]) continue;
    totals_.phases[phase].add(*times[phase]);
    trace::timed(category, trace::phase_names[phase], *times[phase]);
  }
  totals_.pages.add(summary.total);
  page_times_.add(summary.total);
  trace::timed(category, "page", summary.total, summary.bytes);

  if (const auto cache = summary.phases.cache) {
    auto& [warm, cold, unknown] = totals_.by_cache;
    ++(*cache == "warm" ? warm : *cache == "cold" ? cold : unknown);
  }
}

void Requests::write_line(const http::Summary& summary) {
  const http::Request& request = summary.request;
  const http::Phases& at = summary.phases;
  const std::string masked = summary.mask != nullptr ? summary.path_for_trace() : std::string();
  tracer_.write(trace::Request{
      .method = request.method,
      .path = summary.mask != nullptr ? masked : request.path,
      .status = summary.status,
      .ms = to_ms(summary.total),
      .bytes = static_cast<std::int64_t>(summary.bytes),
      .conn = summary.conn,
      .aborted = summary.aborted,
      .access = optional_ms(at.access),
      .stat = optional_ms(at.stat),
      .open = optional_ms(at.open),
      .first = optional_ms(at.first),
      .read_end = optional_ms(at.read_end),
      .disk = optional_ms(at.disk),
      .net_wait = at.access || at.upstream ? std::optional(to_ms(summary.net_wait)) : std::nullopt,
      .cache = at.cache,
      .idle_s = at.storage_idle ? std::optional(to_seconds(*at.storage_idle)) : std::nullopt,
      .user = request.user.empty() ? std::nullopt : std::optional<trace::Text>(request.user),
      .upstream = optional_ms(at.upstream),
      .image = at.image,
  });
}

trace::Histogram Requests::take_page_times() { return std::exchange(page_times_, {}); }

}  // namespace pagewarm::monitor
