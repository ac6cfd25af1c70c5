#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "base/result.h"
#include "readahead/storage/mount.h"
#include "readahead/storage/path.h"

// The seam between the logic and the library's files. Every call may block, in an outage for ever, unless it says
// otherwise: make them on a worker. All are safe from any thread.
namespace pagewarm::storage {

enum class Type { file, folder, other };

struct Attributes {
  Type type = Type::other;
  std::uint64_t size = 0;
  std::int64_t modified_ns = 0;  ///< Since the epoch. Any program may set it.
  std::int64_t changed_ns = 0;   ///< Only the file system does: at any write, rename or new permission.
  std::uint64_t device = 0, inode = 0;

  /// Going by size and modification time, which a careful copy keeps.
  [[nodiscard]] bool has_content_of(const Attributes& other) const {
    return size == other.size && modified_ns == other.modified_ns;
  }
  bool operator==(const Attributes&) const = default;
};

struct Entry {
  std::string name;
  Type type = Type::other;
};

/// A run of bytes in a file.
struct Extent {
  std::uint64_t offset = 0, length = 0;

  [[nodiscard]] std::uint64_t end() const { return offset + length; }
  bool operator==(const Extent&) const = default;
};

enum class Residency { warm, cold, unknown };

[[nodiscard]] constexpr std::string_view name_of(Residency residency) {
  if (residency == Residency::unknown) return "unknown";
  return residency == Residency::warm ? "warm" : "cold";
}

/// An open file. The last reference may be dropped on any thread: the loop's closes are passed to a worker.
class File {
 public:
  virtual ~File() = default;

  /// As they were at the open. Never blocks.
  [[nodiscard]] virtual const Attributes& attributes() const = 0;

  /// For `CacheHelper`. Negative if there is none.
  [[nodiscard]] virtual int descriptor() const { return -1; }

  /// Whether it has been written to since the open, as far as the kernel knows without asking a server. One that was
  /// only deleted, or had another renamed over it, still reads as it was.
  [[nodiscard]] virtual bool was_rewritten() const { return false; }

  /// Fills `out`, or less of it only where the file ends. It raises no IN_ACCESS, so that nobody who watches the
  /// library takes it for a reader. The kernel may fetch more than this, unless `request` has named the bytes.
  virtual Result<std::size_t> read(std::uint64_t offset, std::span<char> out) = 0;

  /// A hint that the extent is about to be read: all of it goes on the wire at once, and nothing past its end. It does
  /// not wait for the bytes.
  virtual void request(Extent /*extent*/) {}

  /// Returns once the extent is in the page cache. As quiet as `read`.
  virtual Result<> warm(Extent extent) = 0;

  [[nodiscard]] virtual Residency residency(Extent extent) = 0;
  virtual void evict(Extent extent) = 0;
};

class Storage {
 public:
  virtual ~Storage() = default;

  /// The top alone, or with several roots each one's top-level folder. Never blocks.
  [[nodiscard]] virtual std::vector<Path> roots() const = 0;

  /// Follows links. One that leads out of the library is `missing`, unless that is allowed.
  virtual Result<Attributes> stat(const Path& path) = 0;

  /// A folder's files and folders, in no order, without hidden names. Only links cost a lookup each.
  virtual Result<std::vector<Entry>> list(const Path& folder) = 0;

  /// A file that is open already, and unchanged, is shared: some mounts drop a file's cache at every open.
  virtual Result<std::shared_ptr<File>> open(const Path& path) = 0;

  /// The mount that holds the bytes of `path`, as last seen. On a union that is the branch on which the file, or for a
  /// folder a file directly in it, was last opened or seen; failing that, the union. Never blocks, and never null.
  [[nodiscard]] virtual std::shared_ptr<const Mount> mount_of(const Path& path) const = 0;

  /// The mount that the name `path` is on: a union itself, and never one of its branches. Never blocks, and never null.
  [[nodiscard]] virtual std::shared_ptr<const Mount> mount_at(const Path& path) const { return mount_of(path); }

  using IsAwake = std::function<bool(const Mount&)>;
  /// What `mount_of` would give once `path` had been opened, found with no lookup that could wake a disk that is not
  /// awake. Null if that cannot be told yet, or if the union would wake another disk on its way to the file.
  [[nodiscard]] virtual std::shared_ptr<const Mount> find_disk(const Path& path, const IsAwake& /*is_awake*/) {
    return mount_of(path);
  }
};

}  // namespace pagewarm::storage
