#include "daemon/monitor/recent.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <utility>

#include "base/text.h"
#include "daemon/api/status.h"
#include "daemon/api/why.h"
#include "daemon/profiler/routes.h"
#include "trace/verdict/verdict.h"

namespace pagewarm::monitor {
namespace {

/// Each keeps a snapshot's memory from being freed for as long as its client takes.
constexpr std::size_t max_queries = 8;

/// Whose reading the event names: a user's, or with an empty name another service's. Read-ahead's events do not say.
std::optional<trace::Text> owner_of(const auto& event) {
  using Event = std::remove_cvref_t<decltype(event)>;
  if constexpr (std::is_same_v<Event, trace::Request>) {
    if (!event.user && !event.upstream) return std::nullopt;  // It was turned away, and may have been anyone's.
  }
  if constexpr (requires { event.user; }) return event.user.value_or("");
  return std::is_same_v<Event, trace::Seen> ? std::optional<trace::Text>("") : std::nullopt;
}

/// A line has the time of its event's end, and a download can outlast its user.
std::int64_t start_of(const trace::Line& line) {
  const auto* request = std::get_if<trace::Request>(&line.event);
  return line.t - (request != nullptr ? std::llround(trace::clamp_ms(request->ms)) : 0);
}

/// Text that is added to the schema stays hidden until it is listed here.
bool is_harmless_text(trace::Text field) {
  constexpr std::array<trace::Text, 7> harmless{"m", "cache", "mode", "action", "why", "point", "advice"};
  return std::ranges::find(harmless, field) != harmless.end();
}

/// Page times and hits, ten seconds at a time.
class Intervals {
 public:
  void take(const trace::Line& line) {
    const auto here = [&]() -> Interval& { return intervals_[line.t / length_ms * length_ms]; };
    if (const auto* request = std::get_if<trace::Request>(&line.event)) {
      if (trace::is_page(*request) && !trace::failed_quickly(*request))
        here().loads.add(line.t, trace::clamp_ms(trace::as_waited_for(*request).ms));
    } else if (const auto* seen = std::get_if<trace::Seen>(&line.event)) {
      if (const auto ms = std::max(seen->ms, seen->first_ms)) here().reads.add(line.t, trace::clamp_ms(*ms));
    } else if (const auto* page = std::get_if<trace::PageUsed>(&line.event)) {
      ++(page->hit ? here().hits : here().misses);
    } else if (const auto* omitted = std::get_if<trace::Omitted>(&line.event)) {
      here().hits += omitted->hits;
      here().misses += omitted->misses;
      if (omitted->loads + omitted->reads > 0) whole_from_ = std::max(whole_from_, line.t);
    }
  }

  [[nodiscard]] std::vector<api::Interval> shaped() const {
    std::vector<api::Interval> shapes;
    for (const auto& [t, interval] : intervals_) {
      api::Interval& shape =
          shapes.emplace_back(api::Interval{.t = t, .hits = interval.hits, .misses = interval.misses});
      // Beside a service, its own reads are all that shows of its pages.
      const trace::Distribution& times = interval.loads.count() > 0 ? interval.loads : interval.reads;
      if (times.count() == 0 || t + length_ms <= whole_from_) continue;
      shape.page_p50 = times.percentile(0.5);
      shape.page_p95 = times.percentile(0.95);
    }
    return shapes;
  }

 private:
  static constexpr std::int64_t length_ms = 10'000;

  struct Interval {
    trace::Distribution loads, reads;
    std::uint64_t hits = 0, misses = 0;
  };

  std::map<std::int64_t, Interval> intervals_;
  std::int64_t whole_from_ = 0;  ///< Before this only slow pages are left, and their median would mislead.
};

}  // namespace

trace::Line as_seen_by(trace::Line line, const Viewer& viewer) {
  const auto hide = [&](auto& event) {
    if constexpr (requires { event.fields(); }) {
      std::optional<trace::Text> owner = owner_of(event);
      if (owner == viewer.user && start_of(line) < viewer.named_since) owner.reset();
      if (viewer.user.empty() || (owner && api::may_see(viewer.user, viewer.is_first_user, *owner))) return;
      // Without its name, a film would look like a page that took an hour.
      if constexpr (requires { trace::as_waited_for(event); }) event = trace::as_waited_for(event);
      std::size_t place = 0;
      trace::for_each_field(event, [&]<class Value>(const auto& field, Value& value) {
        if constexpr (std::is_assignable_v<Value&, trace::Text>) {
          if (!is_harmless_text(field.name) && value != Value{}) value = "";
        }
        // A file's size tells which one it is.
        if (field.name == "user" || field.name == "bytes" || field.name == "size" || field.name == "page") {
          value = {};
          line.missing[place] = true;
        }
        ++place;
      });
    }
  };
  std::visit(hide, line.event);
  return line;
}

/// Any thread.
struct RecentPast::Query {
  std::vector<trace::Recorder::Block> blocks;
  std::int64_t now, since;
  Viewer viewer;
  verdict::Setup setup;
  std::shared_ptr<void> counted;

  void for_each_in(const trace::Recorder::Block& block, const verdict::LineSink& visit) const {
    block.for_each(since, [&](const trace::Line& line) { visit(as_seen_by(line, viewer)); });
  }

  [[nodiscard]] std::string lines_in(std::size_t block) const {
    std::string text;
    for_each_in(blocks[block], [&](const trace::Line& line) {
      const auto append = [&](const auto& event) {
        if constexpr (requires { event.fields(); }) {
          trace::append_line(text, trace::WallTime(std::chrono::milliseconds(line.t)), event, line.source,
                             line.missing);
        }
      };
      std::visit(append, line.event);
    });
    return text;
  }

  [[nodiscard]] api::Why why() const {
    Intervals intervals;
    const auto read = [&](const verdict::LineSink& analyse) {
      for (const auto& block : blocks) {
        for_each_in(block, [&](const trace::Line& line) {
          analyse(line);
          intervals.take(line);
        });
      }
    };
    verdict::Analysis analysis = verdict::analyse_recent(read, false);
    analysis.setup = setup;
    const verdict::Verdict found = verdict::verdict_on(analysis);
    api::Why why{.cause = std::string(name_of(found.cause)),
                 .confidence = std::string(found.confidence),
                 .headline = std::string(found.headline),
                 .summary = found.summary,
                 .mood = std::string(name_of(found.mood())),
                 .basis = std::string(found.basis()),
                 .evidence = found.evidence,
                 .advice = found.advice,
                 .failed = found.failed,
                 .now = now,
                 .intervals = intervals.shaped()};
    if (found.over) why.over = {found.over->from, found.over->to};
    for (const verdict::WakeUp& each : analysis.wake_ups) {
      why.wake_ups.push_back({each.start, std::round(each.ms), std::string(woken_by(each)), each.path, each.hidden});
    }
    return why;
  }
};

RecentPast::RecentPast(loop::Loop& loop, http::Router& router, const trace::Recorder& recorder,
                       std::function<api::Status()> write_state)
    : write_state_(std::move(write_state)),
      recorder_(recorder),
      worker_(loop, "recent", {.threads = 1, .queue = max_queries}) {
  router.add("GET", "/api/why", std::bind_front(&RecentPast::answer_why, this));
  router.add("GET", "/api/recent", std::bind_front(&RecentPast::answer_recent, this));
}

void RecentPast::set_users(const api::Users& users) {
  for (const std::string& name : users_.names) {
    if (users.has_lost(name, users_)) removed_at_[name] = epoch_ms_now();
  }
  users_ = users;
}

std::shared_ptr<RecentPast::Query> RecentPast::begin(const http::ExchangePtr& exchange) {
  const http::Request& request = exchange->request();
  const double seconds = parse_number<double>(request.parameter("seconds").value_or("3600")).value_or(0);
  if (!std::isfinite(seconds) || seconds <= 0) {
    exchange->reply_error(400, "seconds says how far back to look, and must be a number above 0, such as 3600");
    return nullptr;
  }
  if (std::cmp_greater(queries_.use_count(), max_queries)) {
    exchange->reply_error(503, "too many requests for the recent past are under way; try again later");
    return nullptr;
  }
  const verdict::Setup setup = api::setup_in(write_state_());
  const std::int64_t now = epoch_ms_now(), since = now - std::llround(std::min(seconds, 1e10) * 1000);
  Viewer viewer{request.user, request.is_first_user};
  if (const auto removed = removed_at_.find(request.user); removed != removed_at_.end())
    viewer.named_since = removed->second;
  return std::make_shared<Query>(Query{recorder_.snapshot(), now, since, std::move(viewer), setup, queries_});
}

void RecentPast::answer_why(const http::ExchangePtr& exchange) {
  if (const auto query = begin(exchange)) {
    profiler::reply_from(worker_, exchange, profiler::json_media_type, [query] { return api::to_json(query->why()); });
  }
}

void RecentPast::answer_recent(const http::ExchangePtr& exchange) {
  const auto query = begin(exchange);
  if (!query) return;
  http::Head head{200, {{"Content-Type", "application/x-ndjson"}, {"Cache-Control", "no-store"}}};
  if (query->blocks.empty()) return exchange->reply(std::move(head));
  exchange->begin(std::move(head), std::nullopt);
  send_block(exchange, query, 0);
}

// A query has one job at a time, so the worker's queue is never full.
void RecentPast::send_block(const http::ExchangePtr& exchange, const std::shared_ptr<Query>& query, std::size_t index) {
  if (index == query->blocks.size()) return exchange->finish();
  const auto send = [this, exchange, query, index](std::string lines) {
    const auto text = std::make_shared<const std::string>(std::move(lines));
    exchange->write({text, *text}, [this, exchange, query, index] { send_block(exchange, query, index + 1); });
  };
  std::ignore = worker_.run([query, index] { return query->lines_in(index); }, send);
}

}  // namespace pagewarm::monitor
