#include "daemon/proxy/proxy.h"

#include <fmt/core.h>

#include <memory>
#include <optional>
#include <string>

#include "base/text.h"
#include "daemon/http/exchange.h"
#include "daemon/proxy/forwarding.h"
#include "daemon/proxy/injection.h"
#include "daemon/proxy/upstream.h"
#include "daemon/signin/origin.h"
#include "daemon/web/assets.h"

namespace pagewarm::proxy {
namespace {

/// Carries one request to the service and its reply back, both at once. Each side is read only when the other has
/// taken the previous piece. The exchange's callbacks own it, so it ends with the exchange. Loop thread only.
class Relay : public std::enable_shared_from_this<Relay> {
 public:
  Relay(Upstream& upstream, http::ExchangePtr exchange, bool adds_script);

  void start();

 private:
  enum class Upload { sending, awaiting_client, sending_last, done, refused };
  enum class Download { awaiting_head, awaiting_body, awaiting_client, done };

  void dial();
  void attach(LinkPtr link);
  void turn();

  void upload();
  void take_from_client(std::string_view piece, bool last);

  void read_head();
  void begin_reply(const http::MessageHead& head);
  void read_body();
  void hold_page(http::MessageReader::Piece piece);
  void pass_on(std::string_view bytes, bool last);
  void release_link();

  void keep_time();
  void stop_clock();
  void read_failed(const http::Refusal& refusal);
  void give_up(const Error& error);
  void stop();

  Upstream& upstream_;
  const std::shared_ptr<const void> ticket_ = upstream_.ticket;
  const http::ExchangePtr exchange_;
  const bool adds_script_;
  LinkPtr link_;
  Upload upload_ = Upload::sending;
  Download download_ = Download::awaiting_head;
  bool may_retry_ = false;  ///< The link was pooled, and has brought nothing yet.
  bool may_reuse_ = false;
  bool has_sent_head_ = false;
  bool is_tunnel_ = false;
  bool is_stream_ = false;                  ///< Silence is normal, and is nobody's wait.
  std::optional<TimePoint> waiting_since_;  ///< For the service.

  /// A page is held back until it is known where the script goes, since that changes its length.
  struct Page {
    http::Head head;
    std::optional<std::uint64_t> length;
  };
  std::optional<Page> held_;
  std::string page_start_;
};

/// Past this many at once, replies pass through small buffers: a client that does not read holds its buffer full.
constexpr std::size_t max_large_buffers = 64;

/// Sending it twice does no harm, and there is no body that would be gone by then.
bool is_safe_to_repeat(const http::Request& request) {
  return request.body_length == 0U &&
         (request.method == "GET" || request.method == "HEAD" || request.method == "OPTIONS");
}

http::Message reply_to(const http::Request& request) {
  return request.method == "HEAD" ? http::Message::reply_to_head : http::Message::reply;
}

Relay::Relay(Upstream& upstream, http::ExchangePtr exchange, bool adds_script)
    : upstream_(upstream), exchange_(std::move(exchange)), adds_script_(adds_script) {}

void Relay::start() {
  http::Request& request = exchange_->request();
  exchange_->phases().upstream = Duration{};
  exchange_->phases().image = false;
  exchange_->on_gone([self = shared_from_this()] { self->stop(); });
  if (is_forwarding_loop(request)) return give_up({Fault::system, "the upstream leads back to this proxy"});
  if (upstream_.relays() > upstream_.max_relays) {
    return give_up(
        {Fault::overloaded,
         fmt::format("the proxy is at its limit of {} requests at once; try again shortly", upstream_.max_relays)});
  }
  if (adds_script_) ask_for_plain_page(request);
  waiting_since_ = Clock::now();
  // The service may close a pooled connection just as a request sets out, so only one that can be repeated takes it.
  LinkPtr pooled = is_safe_to_repeat(request) ? upstream_.pool.take() : nullptr;
  if (!pooled) return dial();
  may_retry_ = true;
  attach(std::move(pooled));
}

void Relay::dial() {
  may_retry_ = false;
  link_.reset();
  upstream_.dialer.dial([weak = weak_from_this()](Result<LinkPtr> link) {
    const auto self = weak.lock();
    if (!self || self->download_ == Download::done) return;
    if (!link) return self->give_up(link.error());
    self->attach(std::move(*link));
  });
}

void Relay::attach(LinkPtr link) {
  const http::Request& request = exchange_->request();
  link_ = std::move(link);
  link_->socket.hand_to([this] { turn(); });
  link_->socket.wake();
  if (upstream_.relays() > max_large_buffers) link_->reader.keep_small();
  link_->reader.expect(reply_to(request));
  link_->writer.reset();
  link_->writer.text() = forwarded_head(request, upstream_.dialer.endpoint());
  upload_ = request.body_length == 0U ? Upload::sending_last : Upload::sending;
}

void Relay::turn() {
  if (download_ == Download::done) return;
  const auto self = shared_from_this();
  upload();
  if (download_ == Download::awaiting_head) read_head();
  if (download_ == Download::awaiting_body) read_body();
  if (download_ != Download::done && link_) keep_time();
}

void Relay::upload() {
  if (upload_ != Upload::sending && upload_ != Upload::sending_last) return;
  const std::uint64_t before = link_->writer.body_bytes();
  const bool is_sent = link_->writer.flush();
  if (link_->writer.body_bytes() != before) stop_clock();
  if (!is_sent) {
    // A service that stops reading has often said why first, so its reply is still read.
    if (link_->socket.error() != 0) upload_ = Upload::refused;
  } else if (upload_ == Upload::sending_last) {
    upload_ = Upload::done;
    if (is_tunnel_) link_->socket.stop_sending();
  } else {
    upload_ = Upload::awaiting_client;
    exchange_->read(std::bind_front(&Relay::take_from_client, shared_from_this()));
  }
}

void Relay::take_from_client(std::string_view piece, bool last) {
  using Framing = http::MessageWriter::Framing;
  const bool is_chunked = !exchange_->request().body_length;
  link_->writer.add({.bytes = piece}, is_chunked ? Framing::chunked : Framing::plain);
  if (last && is_chunked) link_->writer.add_last_chunk();
  upload_ = last ? Upload::sending_last : Upload::sending;
  link_->socket.wake();
}

void Relay::read_head() {
  const auto head = link_->reader.read_head();
  if (link_->reader.holds_input() || (head && *head)) may_retry_ = false;
  if (!head) return may_retry_ ? dial() : read_failed(head.error());
  if (!*head) return;

  const int status = (*head)->status;
  if (status < 100 || (status == 101 && !asks_for_websocket(exchange_->request()))) {
    return read_failed({502, fmt::format("the status {} makes no sense here", status)});
  }
  if (status >= 200 || status == 101) return begin_reply(**head);
  link_->reader.expect(reply_to(exchange_->request()));  // The real reply follows.
  link_->socket.wake();
}

void Relay::begin_reply(const http::MessageHead& head) {
  stop_clock();
  const std::string type = lower_ascii(http::find_header(head.headers, "Content-Type").value_or(""));
  exchange_->phases().image = type.starts_with("image/");
  is_tunnel_ = head.status == 101;
  is_stream_ = is_tunnel_ || type.starts_with("text/event-stream");
  may_reuse_ = head.keep_alive && !is_tunnel_;
  download_ = Download::awaiting_body;
  if (is_tunnel_) {
    link_->reader.become_tunnel();
    upload_ = Upload::sending;
  }
  const http::Request& request = exchange_->request();
  http::Head reply = returned_head(head.status, head.headers, request, upstream_.dialer.endpoint());
  if (adds_script_ && may_take_script(request, reply)) {
    held_ = {std::move(reply), head.length};
  } else {
    exchange_->begin(std::move(reply), is_tunnel_ ? std::nullopt : head.length);
  }
}

void Relay::read_body() {
  const auto piece = link_->reader.read_body();
  if (!piece) return read_failed(piece.error());
  // A stream's client needs the head now. For any other, a failure before the first byte can still be a 502.
  if (piece->is_nothing() && (has_sent_head_ || !is_stream_)) return;
  stop_clock();
  if (held_) return hold_page(*piece);
  pass_on(piece->bytes, piece->is_last);
}

void Relay::hold_page(http::MessageReader::Piece piece) {
  constexpr std::size_t max_before_head = 16 << 10;
  page_start_ += piece.bytes;
  const Placement place = place_script(std::string_view{page_start_}.substr(0, max_before_head));
  if (place.needs_more && !piece.is_last && page_start_.size() < max_before_head) return link_->socket.wake();
  if (place.offset) {
    page_start_.insert(*place.offset, script_tag);
    if (held_->length) *held_->length += script_tag.size();
    mark_as_changed(held_->head);
  }
  exchange_->begin(std::move(held_->head), held_->length);
  held_.reset();
  pass_on(page_start_, piece.is_last);
}

void Relay::pass_on(std::string_view bytes, bool last) {
  const auto self = shared_from_this();
  has_sent_head_ = true;
  download_ = last ? Download::done : Download::awaiting_client;
  exchange_->write({self, bytes}, [self] {
    if (self->download_ == Download::done) return self->release_link();
    self->download_ = Download::awaiting_body;
    self->link_->socket.wake();
  });
  if (last) exchange_->finish();
}

void Relay::release_link() {
  if (may_reuse_ && upload_ == Upload::done && link_->reader.is_body_read()) upstream_.pool.keep(std::move(link_));
}

/// Only waits for the service count, against its time-out and in the trace. A slow client's are its own.
void Relay::keep_time() {
  const bool awaits_client = download_ == Download::awaiting_client || upload_ == Upload::awaiting_client;
  if (awaits_client || is_stream_) return stop_clock();
  if (!waiting_since_) waiting_since_ = Clock::now();
  if (link_->socket.wait_until(*waiting_since_ + upstream_.timeout)) return;
  give_up({Fault::timeout, fmt::format("the upstream {} did not answer for {:g} s", upstream_.dialer.endpoint().text(),
                                       to_seconds(upstream_.timeout))});
}

void Relay::stop_clock() {
  if (const auto since = std::exchange(waiting_since_, std::nullopt))
    *exchange_->phases().upstream += Clock::now() - *since;
}

void Relay::read_failed(const http::Refusal& refusal) {
  const std::string_view what =
      refusal.status == http::MessageReader::cut_off ? "gave no whole reply" : "gave a bad reply";
  give_up({Fault::system,
           fmt::format("the upstream {} {}: {}", upstream_.dialer.endpoint().text(), what, refusal.message)});
}

void Relay::give_up(const Error& error) {
  stop();
  exchange_->reply_error(error);
}

void Relay::stop() {
  stop_clock();
  download_ = Download::done;
  may_reuse_ = false;
}

void serve_script(const http::ExchangePtr& exchange) {
  const web::Asset* script = web::find_asset("perf.js");
  if (script == nullptr) return exchange->reply_error(404, "this build has no perf.js");
  const bool is_cached = http::lists_token(exchange->request().headers, "If-None-Match", script->etag);
  http::Headers headers{{"Content-Type", std::string{script->media_type}},
                        {"ETag", std::string{script->etag}},
                        {"Cache-Control", "no-cache"},
                        {"X-Content-Type-Options", "nosniff"}};
  exchange->reply({is_cached ? 304 : 200, std::move(headers)}, std::string{script->body});
}

}  // namespace

Proxy::Proxy(loop::Loop& loop, http::Server& server, const trace::Tracer& tracer, const Options& options)
    : upstream_{
          {loop, server.sockets(), options.upstream, options.resolve}, {}, options.timeout, options.max_requests} {
  const auto from_own_pages = [take = options.client_events](const http::ExchangePtr& exchange) {
    const auto allowed = signin::check_origin(exchange->request());
    if (!allowed) return exchange->reply_error(allowed.error());
    take(exchange);
  };
  router_.add("GET", "/_pagewarm/perf.js", serve_script);
  router_.add("GET", "/_pagewarm/client", from_own_pages);
  router_.add("POST", "/_pagewarm/client", from_own_pages);
  router_.otherwise([this, &tracer](const http::ExchangePtr& exchange) {
    std::make_shared<Relay>(upstream_, exchange, tracer.on())->start();
  });
}

}  // namespace pagewarm::proxy
