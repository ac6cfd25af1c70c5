#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <string_view>
#include <utility>

#include "base/descriptor.h"
#include "base/result.h"
#include "readahead/storage/mount.h"

namespace pagewarm::storage {

/// What every process on this machine does in some folders. Any thread.
class Inotify {
 public:
  enum class Kind {
    opened,
    read,  ///< Raised when a read has finished. For a folder, a listing.
    closed,
    written,  ///< Closed, by a program that had it open for writing.
    appeared,
    vanished,
    attributes_changed,
    watch_ended,  ///< The folder was deleted, or the watch removed.
    unmounted,
    overflow,  ///< Events were lost.
  };
  struct Event {
    int watch = -1;
    Kind kind = Kind::overflow;
    bool is_folder = false;
    std::string_view name;     ///< Empty for the watched folder itself. Valid during the call.
    std::uint32_t cookie = 0;  ///< The same for a rename's `vanished` and `appeared`, and otherwise zero.
  };

  static Result<Inotify> create();

  /// For polling.
  [[nodiscard]] int descriptor() const { return fd_.get(); }

  /// The watch's number, which is the same for a folder that is watched already. Past the user's limit the fault is
  /// `overloaded`. Blocks on the storage.
  Result<int> add(const std::string& location) const;
  /// The same for a file, and only for `attributes_changed`.
  Result<int> add_file(const std::string& location) const;
  /// May block on the storage.
  void remove(int watch) const;

  /// Passes on a bounded number of waiting events, with a run of reads of one file as one. True if none is left.
  /// Never blocks.
  bool drain(const std::function<void(const Event&)>& each) const;

 private:
  explicit Inotify(Descriptor fd) : fd_(std::move(fd)) {}

  Result<int> add(const std::string& location, std::uint32_t mask) const;

  Descriptor fd_;
};

/// SMB's client may take a folder that has left its cache for a new one, and the watch on the old falls silent.
[[nodiscard]] bool loses_watches(const Mount& mount);
/// Keeps a folder in that cache, and opens nothing on the server. Empty if that fails. Blocks, and so may its close.
[[nodiscard]] Descriptor pin_folder(const std::string& location);

/// FUSE and SMB forget a file, cached pages and all, as soon as the kernel drops its name. This keeps files known
/// without opening them on the server. Any thread. Calls block one another, and so may dropping a pin, so have one for
/// each mount.
class InodePins {
 public:
  /// Null where none is needed, or none can be had.
  [[nodiscard]] std::shared_ptr<void> pin(int fd, const Mount& mount);

 private:
  std::mutex mutex_;
  Descriptor inotify_;
  std::map<int, int> uses_;  ///< By watch.
};

/// How many watches one user may have, over all of their programs.
struct WatchLimit {
  std::size_t watches = 0;
  std::string_view setting;  ///< The sysctl that sets it.

  /// The part that pagewarmd takes at most. The rest is for the neighbours, which watch the library too.
  [[nodiscard]] std::size_t share() const;
  /// The command that makes room for `folders`.
  [[nodiscard]] std::string command_to_fit(std::size_t folders) const;
  bool operator==(const WatchLimit&) const = default;
};

/// Reads /proc.
[[nodiscard]] WatchLimit read_watch_limit();

}  // namespace pagewarm::storage
