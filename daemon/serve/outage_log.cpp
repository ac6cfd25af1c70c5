#include "daemon/serve/outage_log.h"

#include <spdlog/spdlog.h>

#include "base/escape.h"

namespace pagewarm::serve {

void OutageLog::failed(const storage::Path& path, const Error& error) {
  const std::string point = storage_.mount_at(path)->point;
  if (last_failures_.insert_or_assign(point, Clock::now()).second) {
    spdlog::warn("requests for the mount {} are failing: {}", printable(point), printable(error.message));
  }
}

// A bad file among good ones is one outage, not one for each time that it is asked for.
void OutageLog::worked(const storage::Path& path) {
  if (last_failures_.empty()) return;
  const auto found = last_failures_.find(storage_.mount_at(path)->point);
  if (found == last_failures_.end() || Clock::now() - found->second < 30s) return;
  spdlog::info("requests for the mount {} work again", printable(found->first));
  last_failures_.erase(found);
}

}  // namespace pagewarm::serve
