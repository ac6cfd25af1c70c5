#pragma once

#include <condition_variable>
#include <cstdint>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <string_view>
#include <vector>

#include "readahead/storage/storage.h"

namespace pagewarm::support {

/// A library path from a literal. Throws if it is not one.
[[nodiscard]] storage::Path path_of(std::string_view text);

/// A library in memory that records every call, and can fail or hang. Each change moves a made-up clock on by a second.
/// Any thread. It must outlive its files and the workers that use it.
class FakeStorage final : public storage::Storage {
 public:
  struct Call {
    std::string name;  ///< stat, list, open, read, warm or evict.
    std::string path;
    storage::Extent extent;
  };

  /// With `roots`, each is a top-level folder, and is missing until something is put in it.
  explicit FakeStorage(const std::vector<std::string>& roots = {});

  /// These make the folders above too.
  void put(std::string_view path, std::string bytes = "page");
  void make_folder(std::string_view path);
  /// With all below it.
  void remove(std::string_view path);

  /// Calls on `path` or below it fail with this errno; 0 ends that.
  void fail_below(std::string_view path, int code);
  /// Calls on `path` or below it are recorded, and then wait for `resume`.
  void hang_below(std::string_view path);
  void resume();
  /// Makes `path` a mount of its own.
  void mount(std::string_view path, std::string type = "nfs");

  /// In order of arrival: all of them, or those of one name.
  [[nodiscard]] std::vector<Call> calls(std::string_view name = "") const;
  [[nodiscard]] std::uint64_t bytes_read() const;
  void forget_calls();

  [[nodiscard]] std::vector<storage::Path> roots() const override { return roots_; }
  Result<storage::Attributes> stat(const storage::Path& path) override;
  Result<std::vector<storage::Entry>> list(const storage::Path& folder) override;
  Result<std::shared_ptr<storage::File>> open(const storage::Path& path) override;
  [[nodiscard]] std::shared_ptr<const storage::Mount> mount_of(const storage::Path& path) const override;

 private:
  class OpenFile;
  struct Node {
    storage::Attributes attributes;
    std::shared_ptr<const std::string> bytes;
    std::map<std::string, storage::Type> entries;
  };

  Result<> arrive(const char* name, const storage::Path& path, storage::Extent extent = {});
  Node& make(const storage::Path& path, storage::Type type);
  void touch(Node& node);

  std::vector<storage::Path> roots_;
  mutable std::mutex mutex_;
  std::condition_variable resumed_;
  std::map<storage::Path, Node> nodes_;
  std::map<storage::Path, int> failures_;
  std::map<storage::Path, storage::Mount> mounts_;
  std::vector<storage::Path> hung_;
  std::vector<Call> calls_;
  std::int64_t changes_ = 0;
};

}  // namespace pagewarm::support
