#include "daemon/serve/transfer.h"

#include "daemon/serve/page_source.h"
#include "daemon/serve/services.h"

namespace pagewarm::serve {
namespace {

/// Kept alive by whichever it waits for: a worker, or the socket. So it outlives its client, never its worker.
class Transfer : public std::enable_shared_from_this<Transfer> {
 public:
  Transfer(Services& services, http::ExchangePtr exchange, storage::Path path)
      : services_(services),
        accesses_(services.warmer.engine().accesses),
        exchange_(std::move(exchange)),
        source_(services.library, services.buffers, exchange_->request(), std::move(path)) {}

  Transfer(const Transfer&) = delete;
  ~Transfer() { end_demand(); }

  void start() {
    const storage::Path& path = source_.path();
    http::Phases& phases = exchange_->phases();
    phases.access = Clock::now() - exchange_->request().arrived;
    if (exchange_->request().method == "GET") {
      demand_ = accesses_.begin_request(path, warm::client_of(exchange_->request()));
      phases.storage_idle = (*demand_)->idle;
    }
    exchange_->on_gone([weak = weak_from_this()] {
      if (const auto self = weak.lock()) self->give_up();
    });
    ticket_ = services_.read_queue.join(path);
    ask([earlier = ticket_.earlier](PageSource& source) { return source.start(earlier); });
  }

 private:
  template <class Read>
  void ask(const Read& read) {
    services_.run(
        exchange_, source_.path(), [read, &source = source_] { return read(source); },
        [self = shared_from_this()](Result<http::Chunk> chunk) { self->send(std::move(chunk)); },
        [this] { give_up(); });
  }

  void send(Result<http::Chunk> chunk) {
    if (chunk && demand_) accesses_.request_got(*demand_, source_.last_extent(), source_.last_timing());
    if (!chunk && demand_ && chunk.error().fault == Fault::broken) engine::Accesses::request_found_damage(*demand_);
    if (!chunk || !source_.has_more()) wind_up();
    if (!chunk) return services_.refuse(*exchange_, source_.path(), chunk.error());
    if (!std::exchange(has_begun_, true) && !begin()) return;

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
    services_.succeeded(source_.path());
    exchange_->begin(source_.head(), selection.length);
    return true;
  }

  void taken() {
    if (!source_.has_more()) return exchange_->finish();
    if (demand_) accesses_.request_waits(*demand_);
    ask([asked = Clock::now()](PageSource& source) { return source.next(asked); });
  }

  /// There is no more to wait on the storage for.
  void wind_up() {
    source_.report(exchange_->phases());
    ticket_ = {};
  }

  void give_up() {
    wind_up();
    end_demand();
  }

  void end_demand() {
    if (demand_) accesses_.end_request(*std::exchange(demand_, std::nullopt));
  }

  Services& services_;
  engine::Accesses& accesses_;
  const http::ExchangePtr exchange_;
  PageSource source_;
  std::optional<engine::Accesses::RequestId> demand_;
  ReadQueue::Ticket ticket_;
  bool has_begun_ = false;
};

}  // namespace

ReadQueue::Ticket ReadQueue::join(const storage::Path& page) {
  const storage::Path chapter = engine::likely_chapter(page);
  if (chapter == page || !naming::is_archive_name(chapter.name())) return {};
  std::erase_if(last_in_line_, [](const auto& each) { return each.second.wait_for(0s) == std::future_status::ready; });
  Ticket ticket;
  ticket.earlier = std::exchange(last_in_line_[chapter], ticket.mine.emplace().get_future().share());
  return ticket;
}

void send_file(Services& services, const http::ExchangePtr& exchange, storage::Path path) {
  std::make_shared<Transfer>(services, exchange, std::move(path))->start();
}

}  // namespace pagewarm::serve
