#pragma once

#include <atomic>
#include <functional>
#include <list>
#include <optional>
#include <utility>

#include "daemon/http/exchange.h"
#include "daemon/loop/handles.h"
#include "daemon/loop/storage_pools.h"
#include "daemon/serve/outage_log.h"

namespace pagewarm::serve {

/// Runs storage work for requests, and answers those that it cannot be done for: 503 when the mount's queue is full,
/// and 504 when the mount takes too long. Loop thread only.
class Errands {
 public:
  Errands(loop::Loop& loop, loop::StoragePools& pools, OutageLog& outages, Duration timeout)
      : pools_(pools), outages_(outages), timeout_(timeout), timer_(loop, [this] { expire(); }) {}

  /// Calls `work()` on a worker, then `done` with its result, unless the exchange is over by then. `done` lives until
  /// `work` has ended, so `work` may use what `done` owns. `too_late` is called just before the wait is given up.
  template <class Work, class Done>
  void run(const http::ExchangePtr& exchange, const storage::Path& path, Work work, Done done,
           std::function<void()> too_late = {}) {
    const auto errand = add(exchange, path, std::move(too_late));
    const auto unless_late = [&is_late = errand->is_late, work = std::move(work)] {
      return is_late ? std::nullopt : std::optional(work());
    };
    const auto finish = [this, errand, done = std::move(done)](auto result) {
      if (remove(errand)) done(std::move(*result));
    };
    if (!pools_.at(path, loop::Lane::foreground).run(unless_late, finish)) refuse(errand);
  }

  /// Answers every request that is still waiting, with a 503.
  void give_up();

 private:
  struct Errand {
    http::ExchangePtr exchange;
    storage::Path path;
    TimePoint deadline;
    std::function<void()> too_late;
    std::atomic<bool> is_late = false;
  };
  using Place = std::list<Errand>::iterator;

  Place add(const http::ExchangePtr& exchange, const storage::Path& path, std::function<void()> too_late);
  /// True if the request still wants the result.
  bool remove(Place errand);
  void refuse(Place errand);
  void expire();
  void answer_oldest(const Error& error);

  loop::StoragePools& pools_;
  OutageLog& outages_;
  const Duration timeout_;
  std::list<Errand> timely_;  ///< All have one time-out, so the first is due first.
  std::list<Errand> late_;    ///< Answered, but a worker may still look at them.
  loop::Timer timer_;
};

}  // namespace pagewarm::serve
