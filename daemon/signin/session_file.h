#pragma once

#include <functional>
#include <string>

#include "daemon/signin/errand.h"
#include "daemon/signin/sessions.h"

namespace pagewarm::signin {

/// Keeps sessions across restarts, in DATA/sessions. A file that cannot be read is reported and left untouched, and
/// sessions then last only as long as the daemon. Loop thread only.
class SessionFile {
 public:
  /// Blocks. With no folder, nothing is stored.
  SessionFile(loop::Loop& loop, const std::string& folder);

  [[nodiscard]] Sessions& sessions() { return sessions_; }
  void save(std::function<void()> then);

 private:
  void load();
  void report(const Errand::Outcome& saved);

  std::string path_;  ///< Empty if nothing may be written.
  Sessions sessions_;
  bool is_failing_ = false;
  Errand saving_;
};

}  // namespace pagewarm::signin
