#pragma once

#include "daemon/progress/progress.h"
#include "daemon/scan/scanner.h"
#include "daemon/serve/errands.h"
#include "daemon/serve/page_source.h"
#include "daemon/serve/transfer.h"
#include "daemon/warm/warmer.h"
#include "readahead/library/library.h"

namespace pagewarm::serve {

/// What answering a request about the library takes.
struct Services {
  loop::Loop& event_loop;
  loop::StoragePools& pools;
  storage::Storage& storage;
  library::Library& library;
  scan::Scanner& scanner;
  warm::Warmer& warmer;
  progress::Progress& progress;
  const Duration timeout;

  OutageLog outages{storage};
  Errands errands{event_loop, pools, outages, timeout};
  Buffers buffers;
  ReadQueue read_queue;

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
