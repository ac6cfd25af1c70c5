#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "daemon/data/folder.h"
#include "daemon/http/router.h"
#include "daemon/loop/storage_pools.h"
#include "daemon/progress/store.h"
#include "daemon/warm/warmer.h"
#include "readahead/library/library.h"

namespace pagewarm::progress {

/// Each user's saved pages: `GET` and `PUT /api/progress/PATH`, and `GET /api/saved/PATH`. Loop thread only.
/// Trouble with the database holds up no page.
class Progress {
 public:
  struct Options {
    std::vector<std::string> library;  ///< The roots, as the user named them.
    Duration timeout = 60s;
  };

  Progress(http::Router& router, data::Folder& data, storage::Storage& storage, library::Library& library,
           loop::StoragePools& pools, warm::Warmer& warmer, const Options& options);

  /// Call whenever the users file has changed, before anyone in it is let in.
  void set_users(const api::Users& users);

  /// Starts read-ahead for `client` at a page or chapter: in a chapter, at its user's saved page if there is one. It
  /// starts soon even if the database hangs.
  void start_reading(const engine::Client& client, const storage::Path& path);

 private:
  using MoveReader = std::function<void(const storage::Path&)>;

  void get_page(const http::ExchangePtr& exchange, const storage::Path& chapter);
  void put_page(const http::ExchangePtr& exchange, const storage::Path& chapter);
  void list_pages(const http::ExchangePtr& exchange, const storage::Path& folder);

  void check_store();
  [[nodiscard]] MoveReader mover_of(const engine::Client& client);
  /// Moves a reader to a saved page at once, and again if that turns out to have another name now.
  void resume(const MoveReader& move_to, const Saved& saved);
  /// Calls `then` with those of `pages` whose chapters are not known to have gone.
  void keep_existing(const std::vector<Saved>& pages, std::function<void(std::vector<Saved>)> then);

  /// `work`, which takes the store, as a job for DATA's worker.
  template <class Work>
  auto with_store(Work work) const;
  /// Runs `work` on `pool` and hands its value to `done`. A failure, a full queue or a timeout is the reply instead.
  template <class Work, class Done>
  void answer_from(loop::WorkerPool& pool, const http::ExchangePtr& exchange, Work work, Done done);

  storage::Storage& storage_;
  library::Library& library_;
  loop::StoragePools& pools_;
  warm::Warmer& warmer_;
  const Duration timeout_;
  std::shared_ptr<const api::Users> users_;
  loop::WorkerPool& store_thread_;
  std::shared_ptr<Store> store_;  ///< Used on `store_thread_` only.
};

}  // namespace pagewarm::progress
