#pragma once

#include <sys/stat.h>

#include <atomic>
#include <functional>
#include <memory>

#include "base/descriptor.h"
#include "readahead/storage/own_calls.h"
#include "readahead/storage/quiet_reads.h"
#include "readahead/storage/storage.h"

namespace pagewarm::storage {

[[nodiscard]] Attributes attributes_of(const struct stat& status);

/// What one storage's files have in common.
struct FileServices {
  OwnCalls own_calls;
  QuietReads quiet_reads;
  std::atomic<std::uint64_t> read_calls{0}, read_bytes{0};
  /// Files that were open by then may never work again, though their attributes look the same: none is shared further.
  mutable std::atomic<bool> saw_stale_handle = false;
  std::function<void(const Path&, Descriptor)> closing;
};

struct Opened {
  Descriptor fd;
  std::string location;  ///< Without links.
};

class SystemFile final : public File {
 public:
  SystemFile(FileServices& services, Path path, Opened opened, const struct stat& status,
             std::shared_ptr<const Mount> mount);
  ~SystemFile() override;

  [[nodiscard]] const Attributes& attributes() const override { return attributes_; }
  [[nodiscard]] int descriptor() const override { return fd_.get(); }
  [[nodiscard]] bool was_rewritten() const override;
  Result<std::size_t> read(std::uint64_t offset, std::span<char> out) override;
  void request(Extent extent) override;
  Result<> warm(Extent extent) override;
  [[nodiscard]] Residency residency(Extent extent) override;
  void evict(Extent extent) override;

 private:
  [[nodiscard]] Extent within_file(Extent extent) const;
  [[nodiscard]] ssize_t read_once(std::uint64_t offset, std::span<char> out);
  FileServices& services_;
  const Path path_;
  const std::string location_;
  Descriptor fd_;
  const Attributes attributes_;
  const nlink_t links_;
  const std::shared_ptr<const Mount> mount_;
  std::atomic<bool> was_requested_ = false;
};

}  // namespace pagewarm::storage
