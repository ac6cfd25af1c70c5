#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace pagewarm::soak {

struct Page {
  std::string name, bytes;
};

struct Chapter {
  std::string path;  ///< In the library.
  bool is_archive = false;
  std::vector<Page> pages;
};

/// Writes series of folders, of stored and of deflated ZIP files, and of solid 7z files. No two pages are alike.
[[nodiscard]] std::vector<Chapter> fill_shelf(const std::filesystem::path& library);

}  // namespace pagewarm::soak
