#include "daemon/profiler/routes.h"

#include <fmt/core.h>

#include <utility>

#include "base/text.h"

namespace pagewarm::profiler {
namespace {

constexpr std::size_t samples_a_reply = 5000;
constexpr std::size_t max_note_bytes = 200;

}  // namespace

void reply_from(loop::WorkerPool& pool, const http::ExchangePtr& exchange, std::string_view media_type,
                std::function<std::string()> make) {
  const auto send = [exchange, media_type](std::string body) {
    exchange->reply({200, {{"Content-Type", std::string(media_type)}, {"Cache-Control", "no-store"}}}, std::move(body));
  };
  if (!pool.run(std::move(make), send))
    exchange->reply_error(503, "too many such requests are waiting; ask less often");
}

Routes::Routes(loop::Loop& loop, Profiler& profiler, data::Folder& data)
    : profiler_(profiler),
      data_(data),
      stream_(loop, profiler),
      encoder_(loop, "samples", {.threads = 1, .queue = 16}) {}

void Routes::add_to(http::Router& router) {
  const auto add = [&](const char* method, const std::string& name, auto answer) {
    router.add(method, "/api/profiler/" + name, std::bind_front(answer, this));
  };
  add("GET", "state", &Routes::state);
  add("POST", "start", &Routes::start);
  add("POST", "stop", &Routes::stop);
  add("POST", "reset", &Routes::reset);
  add("GET", "mode", &Routes::state);
  add("PUT", "mode", &Routes::mode);
  add("POST", "mark", &Routes::mark);
  add("GET", "samples", &Routes::samples);
  add("GET", "hotspots", &Routes::hotspots);
  add("GET", "stream", &Routes::stream);
}

void Routes::state(const http::ExchangePtr& exchange) {
  api::ProfilerState now = profiler_.state();
  now.listeners = stream_.listeners();
  reply_with(exchange, now);
}

void Routes::start(const http::ExchangePtr& exchange) {
  const Result<api::SessionOptions> options = body_as<api::SessionOptions>(exchange);
  if (!options) return exchange->reply_error(options.error());
  if (const Result<> started = profiler_.start(*options); !started) return exchange->reply_error(started.error());
  state(exchange);
}

void Routes::stop(const http::ExchangePtr& exchange) {
  profiler_.stop();
  if (!profiler_.state().recording) stream_.end_all();
  state(exchange);
}

void Routes::reset(const http::ExchangePtr& exchange) {
  profiler_.reset();
  state(exchange);
}

void Routes::mode(const http::ExchangePtr& exchange) {
  const Result<api::ModeChange> change = body_as<api::ModeChange>(exchange);
  const Result<api::Mode> wanted = change ? api::parse_mode(change->mode) : fail(change.error());
  if (!wanted) return exchange->reply_error(wanted.error());
  profiler_.set_mode(*wanted);
  const auto not_kept = [exchange](const Error& error) {
    exchange->reply_error({error.fault, "the mode has changed, but a restart may undo that: " + error.message});
  };
  data_.change([folder = data_.path, mode = *wanted] { return write_mode_file(folder, mode); },
               [this, exchange] { state(exchange); }, not_kept);
}

void Routes::mark(const http::ExchangePtr& exchange) {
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

void Routes::samples(const http::ExchangePtr& exchange) {
  const auto cursor = parse_number<std::uint64_t>(exchange->request().parameter("cursor").value_or("0"));
  if (!cursor) return exchange->reply_error(400, "cursor must be 0, or the cursor of an earlier reply");
  if (exchange->request().parameter("record") == "1") profiler_.watch_for(5s);
  reply_from(encoder_, exchange, json_media_type, [page = profiler_.recorder().since(*cursor, samples_a_reply)] {
    return api::Wire<api::Samples>::write(samples_in(page));
  });
}

void Routes::hotspots(const http::ExchangePtr& exchange) {
  reply_with(exchange, hotspots_among(profiler_.recorder().totals()));
}

void Routes::stream(const http::ExchangePtr& exchange) {
  stream_.add(exchange, exchange->request().parameter("record") == "1");
}

}  // namespace pagewarm::profiler
