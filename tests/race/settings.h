#pragma once

#include <cstddef>
#include <filesystem>
#include <string>
#include <vector>

namespace pagewarm::race {

/// The command line.
struct Settings {
  std::vector<std::string> parts;  ///< Empty is all of them.
  std::size_t rounds = 5;
  std::filesystem::path programs;  ///< The folder that holds the pagewarmd to measure.
  std::string only;                ///< One NAS of `slow` or `squeeze`. Empty is all of them.
  std::filesystem::path docs;      ///< The folder to write to, if any.

  [[nodiscard]] std::filesystem::path pagewarmd() const { return programs / "pagewarmd"; }
};

}  // namespace pagewarm::race
