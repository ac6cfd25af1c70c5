#pragma once

#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "base/descriptor.h"
#include "readahead/storage/mount_point.h"
#include "readahead/storage/overlap.h"
#include "readahead/storage/roots.h"
#include "readahead/storage/sightings.h"
#include "readahead/storage/storage.h"
#include "readahead/storage/system_file.h"

namespace pagewarm::storage {

/// The library as the kernel has it. It keeps no descriptor on a root, so a share can be unmounted, or mounted late.
/// Must outlive the files that it opens.
///
/// On a union whose branches it has been given, names and folders are the union's, and a file is the one on its branch.
/// That is where its pages are cached.
class SystemStorage final : public Storage {
 public:
  struct Options {
    std::vector<std::string> folders;
    bool follow_symlinks = false;  ///< Allow links that lead out of the library.
    /// What no link may lead to, a root's own included. A root may still lie inside one of them.
    std::vector<std::string> private_places;
    /// Takes over closing a file, for a caller with a thread that must not block. The mount may be gone by then.
    std::function<void(const Mount&, Descriptor)> dispose;
    /// Called, on any thread, when a link on the way to a root turns out to lead somewhere else than it did.
    std::function<void()> root_moved;
    /// Called, on any thread, when a file of the union at this folder turns out to be on none of its branches.
    std::function<void(const Path& folder)> branch_missing;
  };

  /// Does not touch the library.
  explicit SystemStorage(Options options);

  [[nodiscard]] std::vector<Path> roots() const override;
  Result<Attributes> stat(const Path& path) override;
  Result<std::vector<Entry>> list(const Path& folder) override;
  Result<std::shared_ptr<File>> open(const Path& path) override;
  [[nodiscard]] std::shared_ptr<const Mount> mount_of(const Path& path) const override;
  [[nodiscard]] std::shared_ptr<const Mount> mount_at(const Path& path) const override;
  [[nodiscard]] std::shared_ptr<const Mount> find_disk(const Path& path, const IsAwake& is_awake) override;

  /// Keeps in the kernel's memory the lookups that opening these files takes on local disks, those that find nothing on
  /// a union's other branches too. It has to be called again every half minute or so. What the kernel has forgotten
  /// stays so: this wakes no disk, and leaves nothing open.
  void keep_lookups(const std::vector<Path>& files);

  /// Where `path` is on this machine; nothing for the top of several roots, or an unknown root. Never blocks.
  [[nodiscard]] std::optional<std::string> location_of(const Path& path) const;
  /// The same and its reverse, below the root as the user named it.
  [[nodiscard]] std::optional<std::string> given_location_of(const Path& path) const {
    return roots_.given_location(path);
  }
  [[nodiscard]] std::optional<Path> path_given_as(std::string_view location) const;

  /// The mounts that hold a root or lie below one, and then those of unions' branches. Never blocks.
  [[nodiscard]] std::vector<Mount> mounts() const;
  /// Each root, and each folder that is mounted on. Never blocks.
  [[nodiscard]] std::vector<MountPoint> mount_points() const { return layout()->points; }
  /// The nearest at or above `path`. Null for the top of several roots. Never blocks.
  [[nodiscard]] std::shared_ptr<const MountPoint> mount_point_of(const Path& path) const;
  /// Reads the mount table again.
  void refresh_mounts();
  /// Takes what a `BranchSearch` has found, unless `point` has been unmounted meanwhile. Never blocks.
  void set_branches(const MountPoint& point, std::vector<Branch> branches);

  /// For a watcher, to say what it sees on the branches.
  [[nodiscard]] Sightings& sightings() { return sightings_; }
  /// What this process does to the library, for telling its inotify events from a neighbour's.
  [[nodiscard]] OwnCalls& own_calls() { return services_.own_calls; }
  [[nodiscard]] std::uint64_t read_calls() const { return services_.read_calls; }
  [[nodiscard]] std::uint64_t read_bytes() const { return services_.read_bytes; }

 private:
  struct Layout {
    std::vector<Mount> table;
    std::vector<MountPoint> points;

    [[nodiscard]] const MountPoint* point_holding(std::string_view location) const;
  };
  /// What a path leads to, pinned with O_PATH. `Opened::location` is in the library, even for a file on a branch.
  struct Located {
    Opened pin;
    Attributes attributes;
    BranchId branch = no_branch;
  };

  Result<Located> locate(const Path& path);
  Result<Opened> reopen(const Path& path, const Opened& pin, int flags);
  void resolve_root(const Path& path);
  Result<Opened> open_inside(const Path& path, int flags);
  Result<Opened> open_through_links(const Path& path, int flags);
  Result<> check_not_private(const Path& path, const std::string& location) const;
  [[nodiscard]] tl::unexpected<Error> refusal(int code, const Path& path) const;
  [[nodiscard]] std::shared_ptr<File> share(const Path& path, const std::shared_ptr<File>& opened);
  [[nodiscard]] std::shared_ptr<File> last_opened(const Path& path);
  void close(const Path& path, Descriptor fd);
  [[nodiscard]] std::shared_ptr<const Mount> mount_on(BranchId branch, const Path& path) const;
  [[nodiscard]] std::shared_ptr<const Layout> layout() const;
  void change_layout(const std::function<void(Layout&)>& edit);

  const Options options_;
  const bool has_openat2_;
  const PrivatePlaces private_places_;
  Roots roots_;
  FileServices services_;
  Sightings sightings_;

  std::mutex layout_change_;  ///< Taken before `mutex_`.
  mutable std::mutex mutex_;
  std::shared_ptr<const Layout> layout_ = std::make_shared<const Layout>();
  std::unordered_map<Path, std::weak_ptr<File>> open_files_;
  std::unordered_map<int, std::shared_ptr<const Mount>> mounts_of_open_files_;  ///< By descriptor.
};

}  // namespace pagewarm::storage
