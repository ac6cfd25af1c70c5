#include "daemon/scan/root_health.h"

#include <fmt/core.h>
#include <spdlog/spdlog.h>

#include <algorithm>
#include <cerrno>

#include "base/escape.h"

namespace pagewarm::scan {

RootHealth::RootHealth(const std::string& name, Duration first_retry)
    : title_(name.empty() ? "the library folder" : "the library folder " + name), first_retry_(first_retry) {}

std::optional<Duration> RootHealth::scanned(const library::Walk::Outcome& outcome, bool full, bool known_content,
                                            const storage::Mount& mount) {
  if (outcome.root == Root::unvisited) return std::nullopt;
  // Only a full scan can vouch for all of a root.
  if (outcome.root == Root::present && !full) return is_present() ? std::nullopt : std::optional(Duration::zero());

  const std::optional<std::string> problem = problem_in(outcome);
  if (problem && problem != problem_) spdlog::warn("{}", printable(*problem));
  if (outcome.root == Root::present && is_scanned() && !is_present()) spdlog::info("{} is back", printable(title_));
  if (outcome.root != state_ || !problem) retries_ = 0;
  last_ = outcome;
  problem_ = problem;
  state_ = outcome.root;
  usable_ = is_present() || (state_ == Root::empty && !known_content);

  const int retries = retries_;
  retries_ = std::min(retries_ + 1, 16);
  // One folder that never reads again must not keep the disks awake for ever.
  if (is_present())
    return outcome.worth_retrying && retries < 6 ? std::optional(first_retry_ * (10 << retries)) : std::nullopt;
  // A root that has always been empty is no trouble. It has a watch, and is looked at again when it is used.
  if (usable_ && retries >= 4) return std::nullopt;
  // Looking costs a local mount point nothing, nor a share that is down. One that answers must be let sleep.
  const bool share_answers =
      (mount.is_remote() || mount.is_fuse()) && (!outcome.error || library::is_out_of_reach(*outcome.error));
  return std::min<Duration>(first_retry_ * (1 << retries), share_answers ? 1h : first_retry_ * 10);
}

std::optional<Duration> RootHealth::scanned_below(const std::vector<storage::Path>& folders,
                                                  const library::Walk::Outcome& outcome, const storage::Mount& mount) {
  if (!is_present()) return std::nullopt;
  library::Walk::Outcome merged = last_;
  const std::size_t covered = std::erase_if(merged.failed_folders, [&](const storage::Path& failed) {
    return std::ranges::any_of(folders, [&](const storage::Path& folder) { return folder.contains(failed); });
  });
  if (covered + outcome.failed == 0) return std::nullopt;
  if (covered == 0) retries_ = 0;
  merged.failed -= covered;
  merged.worth_retrying = outcome.worth_retrying || (merged.worth_retrying && merged.failed > 0);
  merged.failed += outcome.failed;
  merged.failed_folders.insert(merged.failed_folders.end(), outcome.failed_folders.begin(),
                               outcome.failed_folders.end());
  if (outcome.failed > 0) merged.error = outcome.error;
  return scanned(merged, true, true, mount);
}

std::vector<storage::Path> RootHealth::folders_to_retry() const {
  return is_present() && last_.failed == last_.failed_folders.size() ? last_.failed_folders
                                                                     : std::vector<storage::Path>();
}

std::string_view RootHealth::state() const {
  switch (state_) {
    case Root::unvisited:
      return "scanning";
    case Root::present:
      return "ready";
    case Root::empty:
      return "empty";
    case Root::missing:
      return "missing";
    default:
      return "failed";
  }
}

std::optional<std::string> RootHealth::problem_in(const library::Walk::Outcome& outcome) const {
  constexpr std::string_view advice = "Check --library, and that its share is mounted; it is picked up once it is.";
  if (outcome.root == Root::empty) return fmt::format("{} is empty. {}", title_, advice);
  if (outcome.root == Root::missing && outcome.error->code == ENOTDIR) {
    return fmt::format("{} is not a folder. Give --library the folder that holds the series.", title_);
  }
  if (outcome.root == Root::missing) return fmt::format("{} is missing. {}", title_, advice);
  if (outcome.root == Root::unreadable) return fmt::format("{} cannot be read: {}", title_, outcome.error->message);
  if (outcome.failed > 0) {
    return fmt::format("{} of the folders in {} could not be scanned: {}", outcome.failed, title_,
                       outcome.error->message);
  }
  if (outcome.too_deep > 0) {
    return fmt::format("{} has folders past the depth limit of {}, which are left out", title_, storage::max_depth);
  }
  return std::nullopt;
}

}  // namespace pagewarm::scan
