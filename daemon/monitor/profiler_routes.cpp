#include "daemon/monitor/profiler_routes.h"

#include <fmt/core.h>

#include <functional>
#include <utility>

#include "base/text.h"
#include "daemon/monitor/mode_file.h"
#include "daemon/monitor/replies.h"
#include "daemon/monitor/samples.h"

namespace pagewarm::monitor {
namespace {

constexpr std::size_t samples_a_reply = 5000;
constexpr std::size_t max_note_bytes = 200;

}  // namespace

ProfilerRoutes::ProfilerRoutes(loop::Loop& loop, Profiler& profiler, DataChores& chores, std::string data)
    : profiler_(profiler),
      chores_(chores),
      data_(std::move(data)),
      stream_(loop, profiler),
      encoder_(loop, "samples", {.threads = 1, .queue = 16}) {}

void ProfilerRoutes::add_to(http::Router& router) {
  const auto add = [&](const char* method, const std::string& name, auto answer) {
    router.add(method, "/api/profiler/" + name, std::bind_front(answer, this));
  };
  add("GET", "state", &ProfilerRoutes::state);
  add("POST", "start", &ProfilerRoutes::start);
  add("POST", "stop", &ProfilerRoutes::stop);
  add("POST", "reset", &ProfilerRoutes::reset);
  add("GET", "mode", &ProfilerRoutes::state);
  add("PUT", "mode", &ProfilerRoutes::mode);
  add("POST", "mark", &ProfilerRoutes::mark);
  add("GET", "samples", &ProfilerRoutes::samples);
  add("GET", "hotspots", &ProfilerRoutes::hotspots);
  add("GET", "stream", &ProfilerRoutes::stream);
}

void ProfilerRoutes::state(const http::ExchangePtr& exchange) {
  api::ProfilerState now = profiler_.state();
  now.listeners = stream_.listeners();
  reply_with(exchange, now);
}

void ProfilerRoutes::start(const http::ExchangePtr& exchange) {
  const Result<api::SessionOptions> options = body_as<api::SessionOptions>(exchange);
  if (!options) return exchange->reply_error(options.error());
  if (const Result<> started = profiler_.start(*options); !started) return exchange->reply_error(started.error());
  state(exchange);
}

void ProfilerRoutes::stop(const http::ExchangePtr& exchange) {
  profiler_.stop();
  if (!profiler_.state().recording) stream_.end_all();
  state(exchange);
}

void ProfilerRoutes::reset(const http::ExchangePtr& exchange) {
  profiler_.reset();
  state(exchange);
}

void ProfilerRoutes::mode(const http::ExchangePtr& exchange) {
  const Result<api::ModeChange> change = body_as<api::ModeChange>(exchange);
  const Result<api::Mode> wanted = change ? api::parse_mode(change->mode) : fail(change.error());
  if (!wanted) return exchange->reply_error(wanted.error());
  profiler_.set_mode(*wanted);
  chores_.run([data = data_, mode = *wanted] { return write_mode_file(data, mode); },
              [this, exchange](const Result<>& kept) {
                if (kept) return state(exchange);
                exchange->reply_error(
                    {kept.error().fault, "the mode has changed, but a restart may undo that: " + kept.error().message});
              });
}

void ProfilerRoutes::mark(const http::ExchangePtr& exchange) {
  Result<api::Mark> given = body_as<api::Mark>(exchange);
  if (!given) return exchange->reply_error(given.error());
  if (given->note.size() > max_note_bytes) {
    return exchange->reply_error(400, fmt::format("the note is longer than the limit of {} bytes", max_note_bytes));
  }
  if (!profiler_.state().recording) {
    return exchange->reply_error(409, "nothing is being recorded; run `pagewarm profile start` first");
  }
  profiler_.mark(std::move(given->note));
  state(exchange);
}

void ProfilerRoutes::samples(const http::ExchangePtr& exchange) {
  const auto cursor = parse_number<std::uint64_t>(exchange->request().parameter("cursor").value_or("0"));
  if (!cursor) return exchange->reply_error(400, "cursor must be 0, or the cursor of an earlier reply");
  reply_from(encoder_, exchange, json_media_type, [page = profiler_.recorder().since(*cursor, samples_a_reply)] {
    return api::Wire<api::Samples>::write(samples_in(page));
  });
}

void ProfilerRoutes::hotspots(const http::ExchangePtr& exchange) {
  reply_with(exchange, hotspots_among(profiler_.recorder().totals()));
}

void ProfilerRoutes::stream(const http::ExchangePtr& exchange) {
  stream_.add(exchange, exchange->request().parameter("record") == "1");
}

}  // namespace pagewarm::monitor
