#pragma once

#include <map>
#include <string>

#include "base/time.h"
#include "readahead/storage/storage.h"

namespace pagewarm::serve {

/// Logs that a mount has begun to fail requests, and that it has stopped: once each, however many requests there are.
/// Loop thread only.
class OutageLog {
 public:
  explicit OutageLog(const storage::Storage& storage) : storage_(storage) {}

  void failed(const storage::Path& path, const Error& error);
  void worked(const storage::Path& path);

 private:
  const storage::Storage& storage_;
  std::map<std::string, TimePoint> last_failures_;  ///< By mount point, of those that are failing.
};

}  // namespace pagewarm::serve
