#pragma once

#include "readahead/storage/storage.h"

namespace pagewarm::storage {

/// How many memory pages the extent touches.
[[nodiscard]] std::uint64_t memory_pages_in(Extent extent);

/// Part of a file, mapped but not read. Making one can hang the whole process on NFS and SMB, so the daemon never does.
class Mapping {
 public:
  Mapping(int fd, Extent extent);
  Mapping(const Mapping&) = delete;
  ~Mapping();

  /// If not, errno says why.
  explicit operator bool() const { return address_ != nullptr; }
  /// The memory page that holds this byte of the file.
  [[nodiscard]] char* page_at(std::uint64_t offset) const;
  /// To anyone who neither owns the file nor may write it, the kernel says that everything is cached. Being root is not
  /// enough without its capabilities, so this tries it, on a page that no file has.
  [[nodiscard]] bool tells_residency() const { return tells_residency_; }
  [[nodiscard]] bool is_cached(Extent extent) const;

 private:
  std::uint64_t first_ = 0;
  std::size_t length_ = 0;
  char* address_ = nullptr;
  bool tells_residency_ = false;
};

}  // namespace pagewarm::storage
