#pragma once

#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "base/descriptor.h"
#include "readahead/storage/overlap.h"
#include "readahead/storage/roots.h"
#include "readahead/storage/storage.h"
#include "readahead/storage/system_file.h"

namespace pagewarm::storage {

/// The library as the kernel has it. It keeps no descriptor on a root, so a share can be unmounted, or mounted late.
/// Must outlive the files that it opens.
class SystemStorage final : public Storage {
 public:
  struct Options {
    std::vector<std::string> folders;
    bool follow_symlinks = false;  ///< Allow links that lead out of the library.
    /// What no link may lead to, a root's own included. A root may still lie inside one of them.
    std::vector<std::string> private_places;
    /// Takes over closing a file, for a caller with a thread that must not block.
    std::function<void(const Path&, Descriptor)> dispose;
    /// Called, on any thread, when a link on the way to a root turns out to lead somewhere else than it did.
    std::function<void()> root_moved;
  };

  /// Does not touch the library.
  explicit SystemStorage(Options options);

  [[nodiscard]] std::vector<Path> roots() const override;
  Result<Attributes> stat(const Path& path) override;
  Result<std::vector<Entry>> list(const Path& folder) override;
  Result<std::shared_ptr<File>> open(const Path& path) override;
  [[nodiscard]] std::shared_ptr<const Mount> mount_of(const Path& path) const override;

  /// Where `path` is on this machine; nothing for the top of several roots, or an unknown root. Never blocks.
  [[nodiscard]] std::optional<std::string> location_of(const Path& path) const;
  /// The same and its reverse, below the root as the user named it.
  [[nodiscard]] std::optional<std::string> given_location_of(const Path& path) const {
    return roots_.given_location(path);
  }
  [[nodiscard]] std::optional<Path> path_given_as(std::string_view location) const;

  /// The mounts that hold a root or lie below one. Never blocks.
  [[nodiscard]] std::vector<Mount> mounts() const;
  /// Reads the mount table again. True if that changed `mounts()`.
  bool refresh_mounts();

  /// What this process does to the library, for telling its inotify events from a neighbour's.
  [[nodiscard]] OwnCalls& own_calls() { return services_.own_calls; }
  [[nodiscard]] std::uint64_t read_calls() const { return services_.read_calls; }
  [[nodiscard]] std::uint64_t read_bytes() const { return services_.read_bytes; }

 private:
  void resolve_root(const Path& path);
  Result<Opened> open_inside(const Path& path, int flags);
  Result<Opened> open_through_links(const Path& path, int flags);
  Result<> check_not_private(const Path& path, const std::string& location) const;
  [[nodiscard]] tl::unexpected<Error> refusal(int code, const Path& path) const;
  [[nodiscard]] std::shared_ptr<File> share(const Path& path, const std::shared_ptr<File>& opened);
  [[nodiscard]] std::shared_ptr<File> already_open(const Path& path);
  [[nodiscard]] std::shared_ptr<const std::vector<Mount>> mount_table() const;

  const Options options_;
  const bool has_openat2_;
  const PrivatePlaces private_places_;
  Roots roots_;
  FileServices services_;

  mutable std::mutex mutex_;
  std::shared_ptr<const std::vector<Mount>> mount_table_;
  std::unordered_map<Path, std::weak_ptr<File>> open_files_;
};

}  // namespace pagewarm::storage
