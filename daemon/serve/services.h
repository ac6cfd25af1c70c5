#pragma once

#include "daemon/progress/progress.h"
#include "daemon/scan/scanner.h"
#include "daemon/serve/outage_log.h"
#include "daemon/serve/page_source.h"
#include "daemon/serve/transfer.h"
#include "daemon/warm/warmer.h"
#include "readahead/library/library.h"

namespace pagewarm::serve {

/// What answering a request about the library takes.
struct Services {
  loop::StoragePools& pools;
  storage::Storage& storage;
  library::Library& library;
  scan::Scanner& scanner;
  warm::Warmer& warmer;
  progress::Progress& progress;
  const Duration timeout;

  OutageLog outages{storage};
  Buffers buffers;
  ReadQueue read_queue;

  /// Calls `work()` on a worker, then `done` with its result, unless the exchange is over by then. If the storage takes
  /// too long, or its queue is full, it calls `giving_up` and answers with that error.
  template <class Work, class Done>
  void run(const http::ExchangePtr& exchange, const storage::Path& path, Work work, Done done,
           std::function<void()> giving_up = {}) {
    auto finish = [exchange, done = std::move(done)](auto&& result) {
      if (!exchange->is_over()) done(std::forward<decltype(result)>(result));
    };
    auto missed = [this, exchange, path, giving_up = std::move(giving_up)](const Error& error) {
      if (giving_up) giving_up();
      if (error.fault == Fault::timeout) outages.failed(path, error);
      exchange->reply_error(error);
    };
    pools.at(path, loop::Lane::foreground)
        .run(std::move(work), std::move(finish), {.limit = timeout, .missed = std::move(missed), .cancels = true});
  }

  /// A handler for a route whose rest is a path in the library.
  template <class Send>
  http::Handler with_path(Send send) {
    return [this, send](const http::ExchangePtr& exchange) {
      const http::Request& request = exchange->request();
      Result<storage::Path> path = storage::Path::parse(std::string_view(request.path).substr(request.route.size()));
      if (!path) return exchange->reply_error(path.error());
      send(*this, exchange, std::move(*path));
    };
  }

  void succeeded(const storage::Path& path) {
    outages.worked(path);
    scanner.in_use(path);
  }

  /// Answers with the error. The cause may be that the whole share has gone, so the scanner hears of it.
  void refuse(http::Exchange& exchange, const storage::Path& path, const Error& error) {
    if (error.fault == Fault::missing || error.fault == Fault::system) scanner.request_failed(path);
    if (error.fault == Fault::system) outages.failed(path, error);
    exchange.reply_error(error);
  }
};

}  // namespace pagewarm::serve
