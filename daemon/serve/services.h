#pragma once

#include "daemon/progress/progress.h"
#include "daemon/scan/scanner.h"
#include "daemon/serve/errands.h"
#include "daemon/serve/hot_pages.h"
#include "daemon/serve/pipes.h"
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
  Errands errands;
  HotPages hot_pages;
  Pipes pipes;

  /// Answers with the error. The cause may be that the whole share has gone, so the scanner hears of it.
  void refuse(http::Exchange& exchange, const storage::Path& path, const Error& error) {
    if (error.fault == Fault::missing || error.fault == Fault::system) scanner.request_failed(path);
    exchange.reply_error(error);
  }
};

}  // namespace pagewarm::serve
