#include "daemon/profiler/stream.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

namespace pagewarm::profiler {
namespace {

constexpr Duration stream_period = 200ms;
constexpr Duration keep_alive_period = 15s;  ///< Reverse proxies close a reply that stays silent.
constexpr std::size_t samples_a_message = 4096;

std::string stream_message(const trace::Recorder::Page& page) {
  return fmt::format("id: {}\ndata: {}\n\n", page.cursor, api::Wire<api::Samples>::write(samples_in(page)));
}

}  // namespace

SampleStream::SampleStream(loop::Loop& loop, Profiler& profiler)
    : profiler_(profiler), encoder_(loop, "stream", {}), timer_(loop, [this] { poll(); }) {}

void SampleStream::add(const http::ExchangePtr& exchange, bool records) {
  sweep();
  if (listeners_.size() >= max_listeners) {
    return exchange->reply_error(503,
                                 fmt::format("the stream has its limit of {} listeners; close one", max_listeners));
  }
  http::Head head{200,
                  {{"Content-Type", "text/event-stream"}, {"Cache-Control", "no-store"}, {"X-Accel-Buffering", "no"}}};
  if (exchange->request().method == "HEAD") return exchange->reply(std::move(head));
  exchange->begin(std::move(head), std::nullopt);
  exchange->on_gone([this] { sweep(); });

  if (listeners_.empty()) {
    cursor_ = profiler_.recorder().cursor();
    last_message_ = Clock::now();
    timer_.every(stream_period);
  }
  pump(listeners_.emplace_back(std::make_shared<Listener>(Listener{exchange, records, ": samples follow\n\n"})));
  sweep();
}

void SampleStream::end_all() {
  const trace::Recorder::Page page = profiler_.recorder().since(cursor_, samples_a_message);
  const std::string last = listeners_.empty() || page.samples.empty() ? "" : stream_message(page);
  for (const ListenerPtr& listener : listeners_) {
    listener->backlog += last;
    listener->is_ending = true;
    pump(listener);
  }
  sweep();
}

void SampleStream::poll() {
  sweep();
  if (is_encoding_) return;
  trace::Recorder::Page page = profiler_.recorder().since(cursor_, samples_a_message);
  if (page.samples.empty()) {
    if (Clock::now() - last_message_ >= keep_alive_period) broadcast(": still here\n\n");
    return;
  }
  // The cursor moves only once the message is sent, so that `end_all` meanwhile leaves nothing out.
  const auto send = [this, from = cursor_, to = page.cursor](const std::string& message) {
    is_encoding_ = false;
    if (cursor_ != from) return;
    cursor_ = to;
    broadcast(message);
  };
  is_encoding_ = encoder_.run([page = std::move(page)] { return stream_message(page); }, send);
}

void SampleStream::broadcast(const std::string& message) {
  last_message_ = Clock::now();
  for (const ListenerPtr& listener : listeners_) {
    if (listener->backlog.size() > max_backlog_bytes) {
      listener->exchange->abort();
      listener->is_ending = true;
    } else {
      listener->backlog += message;
      pump(listener);
    }
  }
  sweep();
}

void SampleStream::pump(const ListenerPtr& listener) {
  if (listener->is_writing) return;
  if (listener->backlog.empty()) {
    if (listener->is_ending) listener->exchange->finish();
    return;
  }
  const auto text = std::make_shared<const std::string>(std::exchange(listener->backlog, {}));
  listener->is_writing = true;
  listener->exchange->write({text, *text}, [listener] {
    listener->is_writing = false;
    pump(listener);
  });
}

void SampleStream::sweep() {
  std::erase_if(listeners_, [](const ListenerPtr& one) { return one->is_ending || one->exchange->is_over(); });
  if (listeners_.empty()) timer_.cancel();
  profiler_.set_watched(std::ranges::any_of(listeners_, &Listener::records));
}

}  // namespace pagewarm::profiler
