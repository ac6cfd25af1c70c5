#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

#include "readahead/storage/mount_point.h"

namespace pagewarm::storage {

/// Finds the branches of one union among what this process can reach. In turn it tries:
///
/// 1. the folders that the user has named;
/// 2. the paths that mergerfs gives, or on Unraid the disks that are mounted beside /mnt/user;
/// 3. unless either was enough, every other mounted disk, since a container may have the branches anywhere. Such a
///    folder is a branch if a file in it has the size and both times that the union shows. A copy has another ctime.
///
/// It remembers what it saw of each folder, so a search after some unrelated mount touches no branch. Blocks; one
/// thread at a time.
class BranchSearch {
 public:
  struct Found {
    std::vector<Branch> branches;           ///< Without their `mounts`.
    std::vector<std::string> out_of_reach;  ///< The union's names for others.

    [[nodiscard]] std::vector<std::string> folders() const;
    bool operator==(const Found&) const = default;
  };

  /// `named` may have wildcards.
  BranchSearch(MountPoint point, std::vector<std::string> named);

  [[nodiscard]] Found run(std::vector<Mount> mounts);
  /// Has the next search ask the union again, and look again at the folders that proved nothing.
  void forget_failures();

 private:
  enum class Verdict { branch, stranger, unproven };
  struct Evidence {
    Verdict verdict = Verdict::unproven;
    std::string name;
  };
  struct Folder {
    std::string real;  ///< Without links.
    std::pair<std::uint64_t, std::uint64_t> identity;
  };
  /// A location, with the id and device of the mount that held it.
  using Key = std::tuple<std::string, std::int64_t, std::string>;
  struct Expansion {
    std::vector<Key> mounts;  ///< Those that could change it.
    std::vector<std::string> matches;
  };

  void ask_for_names();
  void take_named();
  void take_at_own_paths();
  void take_unraid_disks();
  void search_other_disks();
  void try_candidate(const std::string& folder, std::vector<std::string>& unproven);
  void take_by_name(const std::string& folder);
  void take(const std::string& folder, const std::string& top, std::string name);

  [[nodiscard]] std::vector<std::string> names_left() const;
  [[nodiscard]] std::string top_in(const std::string& folder);
  [[nodiscard]] const std::vector<std::string>& matches_of(const std::string& pattern);
  [[nodiscard]] const std::optional<Folder>& folder_at(const std::string& location);
  [[nodiscard]] const Evidence& evidence_in(const std::string& top);
  [[nodiscard]] Evidence compare_with_union(const std::string& top) const;
  [[nodiscard]] const Mount& holder_of(const std::string& location) const;
  [[nodiscard]] Key key_of(const std::string& location) const;

  const MountPoint point_;
  const std::vector<std::string> named_;
  const std::string inside_;  ///< The path of `point_` within the union: empty, or "/media".

  std::map<Key, std::optional<Folder>> folders_;
  std::map<Key, Evidence> evidence_;
  std::map<std::string, Expansion> expansions_;  ///< By pattern.
  std::vector<std::string> names_;               ///< The union's own, for its branches.
  std::string asked_;                            ///< The file that gave those.

  // Of the search under way.
  std::vector<Mount> mounts_;
  std::vector<Branch> branches_;
};

}  // namespace pagewarm::storage
