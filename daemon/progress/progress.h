#pragma once

#include <memory>
#include <string>

#include "daemon/http/router.h"
#include "daemon/loop/storage_pools.h"
#include "daemon/progress/store.h"
#include "daemon/warm/warmer.h"
#include "readahead/library/library.h"

namespace pagewarm::progress {

/// Each user's saved pages: `GET` and `PUT /api/progress/PATH`, and `GET /api/saved/PATH`. Loop thread only. The
/// database has a thread of its own, so trouble with it holds up no page.
class Progress {
 public:
  struct Options {
    std::string data;  ///< The DATA folder.
    Duration timeout = 60s;
  };

  Progress(loop::Loop& loop, http::Router& router, library::Library& library, loop::StoragePools& pools,
           warm::Warmer& warmer, Options options);

  /// Starts read-ahead for `reader` at a page or chapter: in a chapter, at `user`'s saved page if there is one. It
  /// starts soon even if the database hangs.
  void start_reading(const std::string& user, std::string reader, const storage::Path& path);

 private:
  void get_page(const http::ExchangePtr& exchange, const storage::Path& chapter);
  void put_page(const http::ExchangePtr& exchange, const storage::Path& chapter);
  void list_pages(const http::ExchangePtr& exchange, const storage::Path& folder);

  /// Runs `work` on `pool` and hands its value to `done`. A failure, a full queue or a timeout is the reply instead.
  template <class Work, class Done>
  void answer_from(loop::WorkerPool& pool, const http::ExchangePtr& exchange, Work work, Done done);

  loop::Loop& loop_;
  library::Library& library_;
  loop::StoragePools& pools_;
  warm::Warmer& warmer_;
  Options options_;
  std::shared_ptr<Store> store_;  ///< Used on `store_thread_` only.
  loop::WorkerPool store_thread_;
};

}  // namespace pagewarm::progress
