#include "daemon/serve/transfer.h"

#include "daemon/serve/page_source.h"

namespace pagewarm::serve {
namespace {

void move_reader(warm::Warmer& warmer, const http::Request& request, const storage::Path& path,
                 std::optional<std::uint64_t> offset = std::nullopt) {
  if (!warm::moves_its_reader(request)) return;
  warmer.moved({.reader = warm::reader_of(request), .source = "request", .path = path, .offset = offset});
}

/// Kept alive by whichever it waits for: a worker, or the socket. So it outlives its client, never its worker.
class Transfer : public std::enable_shared_from_this<Transfer> {
 public:
  Transfer(Services& services, http::ExchangePtr exchange, storage::Path path)
      : services_(services),
        exchange_(std::move(exchange)),
        source_(services.storage, services.library, services.buffers, exchange_->request(), std::move(path)) {}

  void start() {
    const storage::Path& path = source_.path();
    http::Phases& phases = exchange_->phases();
    phases.access = Clock::now() - exchange_->request().arrived;
    if (exchange_->request().method == "GET") {
      phases.storage_idle = services_.pools.note_use(path);
      waiting_ = services_.warmer.give_way(path);
      if (library::is_page_name(path.name())) move_reader(services_.warmer, exchange_->request(), path);
    }
    exchange_->on_gone([weak = weak_from_this()] {
      if (const auto self = weak.lock()) self->wind_up();
    });
    pipe_ = services_.pipes.borrow();
    turn_ = services_.turns.take(path);
    ask([earlier = turn_.earlier](PageSource& source, int pipe) { return source.start(pipe, earlier); });
  }

 private:
  template <class Read>
  void ask(const Read& read) {
    if (pipe_) pipe_->is_empty = false;
    services_.errands.run(
        exchange_, source_.path(),
        [read, &source = source_, in = pipe_ ? pipe_->in.get() : -1] { return read(source, in); },
        [self = shared_from_this()](Result<http::Chunk> chunk) { self->send(std::move(chunk)); },
        [this] { wind_up(); });
  }

  void send(Result<http::Chunk> chunk) {
    if (!chunk || !source_.has_more()) wind_up();
    if (!chunk) return services_.refuse(*exchange_, source_.path(), chunk.error());
    if (!std::exchange(has_begun_, true) && !begin()) return;

    if (chunk->piped > 0) {
      *chunk = {.owner = pipe_, .pipe = pipe_->out.get(), .piped = chunk->piped};
    } else if (pipe_) {
      pipe_->is_empty = true;
    }
    exchange_->write(std::move(*chunk), [self = shared_from_this()] { self->taken(); });
  }

  /// The first chunk is in hand before the status line goes, so that a read error can still be a 502.
  bool begin() {
    const http::Selection& selection = source_.selection();
    if (selection.status >= 400) {
      const bool is_range = selection.status == 416;
      http::Headers range;
      if (is_range) range.emplace_back("Content-Range", *http::find_header(source_.head().headers, "Content-Range"));
      exchange_->reply_error(selection.status, is_range ? "the range lies outside the file" : "the file has changed",
                             range);
      return false;
    }
    if (exchange_->request().method == "GET" && library::is_chapter_file_name(source_.path().name())) {
      move_reader(services_.warmer, exchange_->request(), source_.path(), selection.offset + selection.length);
    }
    services_.outages.worked(source_.path());
    exchange_->begin(source_.head(), selection.length);
    return true;
  }

  void taken() {
    if (pipe_) pipe_->is_empty = true;
    if (!source_.has_more()) return exchange_->finish();
    services_.pools.note_use(source_.path());
    ask([asked = Clock::now()](PageSource& source, int pipe) { return source.next(pipe, asked); });
  }

  /// There is no more to wait on the storage for.
  void wind_up() {
    source_.report(exchange_->phases());
    waiting_.reset();
    turn_ = {};
  }

  Services& services_;
  const http::ExchangePtr exchange_;
  PageSource source_;
  std::shared_ptr<Pipe> pipe_;
  std::shared_ptr<void> waiting_;
  Turns::Turn turn_;
  bool has_begun_ = false;
};

/// False if the request needs the storage after all.
bool send_if_hot(Services& services, http::Exchange& exchange, const storage::Path& path) {
  const http::Request& request = exchange.request();
  if (request.method != "GET" || !library::is_page_name(path.name())) return false;
  const TimePoint now = Clock::now();
  const std::shared_ptr<const PageCopy> copy = services.hot_pages.ask(path, now);
  if (!copy) return false;
  const http::Selection selection = copy->select(request);
  if (selection.length == 0) return false;

  const Duration elapsed = now - request.arrived;
  exchange.phases() = {elapsed, elapsed, elapsed, elapsed, elapsed, Duration::zero()};
  exchange.phases().cache = "warm";
  move_reader(services.warmer, request, path);
  exchange.begin(copy->head(selection), selection.length);
  exchange.write(copy->part(selection), nullptr);
  exchange.finish();
  return true;
}

}  // namespace

void send_file(Services& services, const http::ExchangePtr& exchange, storage::Path path) {
  if (send_if_hot(services, *exchange, path)) return;
  std::make_shared<Transfer>(services, exchange, std::move(path))->start();
}

}  // namespace pagewarm::serve
