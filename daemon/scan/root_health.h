#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/time.h"
#include "readahead/library/walk.h"

namespace pagewarm::scan {

/// What scans have shown of one root. It logs each change once, and decides when to try again. No I/O or clock.
class RootHealth {
 public:
  RootHealth(const std::string& name, Duration first_retry);

  /// Takes in a scan that has ended. `known_content`: the index holds something of this root. Returns the delay after
  /// which another scan should follow, if one should.
  [[nodiscard]] std::optional<Duration> scanned(const library::Walk::Outcome& outcome, bool full, bool known_content,
                                                const storage::Mount& mount);

  /// The same for a scan of all that is below `folders`, none of which is the root.
  [[nodiscard]] std::optional<Duration> scanned_below(const std::vector<storage::Path>& folders,
                                                      const library::Walk::Outcome& outcome,
                                                      const storage::Mount& mount);
  /// What the scan after that delay is to cover. Empty for all of the root.
  [[nodiscard]] std::vector<storage::Path> folders_to_retry() const;

  /// As in `api::RootStatus`.
  [[nodiscard]] std::string_view state() const;
  [[nodiscard]] const std::optional<std::string>& problem() const { return problem_; }
  [[nodiscard]] bool is_scanned() const { return state_ != Root::unvisited; }
  [[nodiscard]] bool is_present() const { return state_ == Root::present; }
  /// It is present, or it is empty and always has been.
  [[nodiscard]] bool is_usable() const { return usable_; }
  /// "the library folder /mnt/manga".
  [[nodiscard]] const std::string& title() const { return title_; }

 private:
  using Root = library::Walk::Root;

  [[nodiscard]] std::optional<std::string> problem_in(const library::Walk::Outcome& outcome) const;

  const std::string title_;
  const Duration first_retry_;
  library::Walk::Outcome last_;  ///< Of the last full scan, with what scans below the root have found since.
  Root state_ = Root::unvisited;
  bool usable_ = false;
  std::optional<std::string> problem_;
  int retries_ = 0;
};

}  // namespace pagewarm::scan
