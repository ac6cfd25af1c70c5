#include "daemon/monitor/data_chores.h"

#include <fmt/core.h>

#include <utility>

namespace pagewarm::monitor {

void DataChores::run(std::function<Result<>()> chore, std::function<void(const Result<>&)> done) {
  const auto waiter = waiters_.emplace(waiters_.end());
  waiter->done = std::move(done);
  const auto tell = [waiter](const Result<>& result) {
    if (waiter->done) std::exchange(waiter->done, nullptr)(result);
  };
  const auto finish = [this, waiter, tell](Result<> result) {
    // Whatever the errno, it is the daemon's own disk that failed, and not the request.
    if (!result && result.error().code != 0) result.error().fault = Fault::system;
    tell(result);
    waiters_.erase(waiter);
  };
  if (!pool_.run(std::move(chore), finish)) {
    return finish(fail(Fault::overloaded, "earlier changes are still waiting for the data folder's disk"));
  }
  waiter->timer.emplace(loop_, [this, tell] {
    tell(fail(Fault::timeout, fmt::format("the data folder's disk has not answered for {:g} s; the change is made once "
                                          "it does",
                                          to_seconds(patience_))));
  });
  waiter->timer->after(patience_);
}

}  // namespace pagewarm::monitor
