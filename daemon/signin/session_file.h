#pragma once

#include <functional>
#include <string>

#include "daemon/signin/errand.h"
#include "daemon/signin/sessions.h"

namespace pagewarm::signin {

/// Keeps sessions across restarts, in DATA/sessions. A file that cannot be read is reported and left untouched, and
/// sessions then last only as long as the daemon. A save that fails is tried until it works. Loop thread only.
class SessionFile {
 public:
  /// Blocks. With no folder, nothing is stored.
  SessionFile(loop::Loop& loop, const std::string& folder);

  [[nodiscard]] Sessions& sessions() { return sessions_; }
  void save(std::function<void()> then);

 private:
  void load();
  void follow_up(const Errand::Outcome& saved);

  std::string path_;  ///< Empty if nothing may be written.
  Sessions sessions_;
  Duration pause_{};  ///< Before the next try. Zero unless the last save failed.
  Errand saving_;
  loop::Timer retry_;
};

}  // namespace pagewarm::signin
