#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <string_view>

#include "base/result.h"

// A part's figures stand in performance.md between the lines "<!-- race:PART -->" and "<!-- /race:PART -->".
namespace pagewarm::race {

/// What one part found.
struct Findings {
  std::string markdown;
  std::map<std::string, std::string> images;  ///< By file name.
};

/// `page` with `markdown` in place of what stands between the part's markers. Fails unless each is there once.
Result<std::string> with_section(std::string_view page, std::string_view part, std::string_view markdown);

/// Whether `write_docs` will find its place, which is best known before a long run.
Result<> check_docs(const std::filesystem::path& docs, std::string_view part);

/// Rewrites the part's section of performance.md, and its files in images/. Several processes may do so at once.
Result<> write_docs(const std::filesystem::path& docs, std::string_view part, const Findings& findings);

}  // namespace pagewarm::race
