#pragma once

#include <cstddef>
#include <filesystem>
#include <string>
#include <string_view>

// Set-up that fails throws, here and in the rest of this folder, and GoogleTest reports that as the test's failure.
namespace pagewarm::support {

/// A new, empty folder, removed with all that it holds. Other users may read it. Its path has no links in it.
class Scratch {
 public:
  Scratch();
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;
  ~Scratch();

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }
  [[nodiscard]] std::filesystem::path operator/(const std::filesystem::path& below) const { return path_ / below; }

 private:
  std::filesystem::path path_;
};

/// Makes the folders above it too.
void write_file(const std::filesystem::path& file, std::string_view bytes);

/// Empty if there is no such file.
[[nodiscard]] std::string read_file(const std::filesystem::path& file);

/// Starts as a JPEG does and does not compress. The same seed gives the same bytes, another seed others.
[[nodiscard]] std::string page_bytes(std::string_view seed, std::size_t size);

struct LibraryShape {
  int series = 1;
  int chapters = 2;
  int pages = 5;
  std::size_t page_size = 16 * 1024;
};

/// Writes 001.jpg, 002.jpg and so on, no two alike.
void make_chapter(const std::filesystem::path& folder, int pages, std::size_t page_size = LibraryShape{}.page_size);

/// Writes A/1/001.jpg and so on: series are lettered, up to Z, and chapters numbered. Returns `root`.
std::filesystem::path make_library(const std::filesystem::path& root, const LibraryShape& shape = {});

}  // namespace pagewarm::support
