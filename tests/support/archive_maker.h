#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

// Archives as bytes, to write to a file or put in a FakeStorage.
namespace pagewarm::support {

struct ArchivedFile {
  std::string name;  ///< Stored byte for byte.
  std::string bytes = "page";
};
using ArchivedFiles = std::vector<ArchivedFile>;

/// 1.jpg, 2.jpg and so on, each `page_bytes(its name, page_size)`, stored as 1, 10, 11, ..., 2: not in reading order.
[[nodiscard]] ArchivedFiles numbered_pages(int pages, std::size_t page_size = 1024);

struct ZipStyle {
  /// 0 stores, 8 deflates and 12 is bzip2. Any other number is only claimed.
  std::uint16_t method = 0;
  bool zip64 = false;
  bool data_descriptors = false;
  bool encrypted = false;  ///< Only claimed.
  std::string comment;
  std::string local_extra, central_extra;
  std::optional<std::uint64_t> claimed_size;  ///< For every entry, in place of its real unpacked size.
};

[[nodiscard]] std::string make_zip(const ArchivedFiles& files, const ZipStyle& style = {});

/// No free program compresses RAR, so entries are stored and the rest is only claimed.
struct RarStyle {
  bool solid = false;
  bool encrypted = false;
  bool volume = false;
};

[[nodiscard]] std::string make_rar4(const ArchivedFiles& files, const RarStyle& style = {});
[[nodiscard]] std::string make_rar5(const ArchivedFiles& files, const RarStyle& style = {});

/// Solid.
[[nodiscard]] std::string make_7z(const ArchivedFiles& files);
[[nodiscard]] std::string make_tar(const ArchivedFiles& files, bool gzipped = false);

}  // namespace pagewarm::support
