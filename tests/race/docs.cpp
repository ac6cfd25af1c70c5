#include "tests/race/docs.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <tuple>

#include "base/descriptor.h"
#include "tests/support/scratch.h"

namespace pagewarm::race {
namespace {

constexpr const char* page_name = "performance.md";

std::size_t only_place_of(std::string_view marker, std::string_view page) {
  return page.find(marker) == page.rfind(marker) ? page.find(marker) : std::string_view::npos;
}

// A run under sudo leaves what it writes to the owner of the folder above.
void give_back(const std::filesystem::path& path) {
  struct stat folder{};
  if (stat(path.parent_path().c_str(), &folder) == 0) std::ignore = chown(path.c_str(), folder.st_uid, folder.st_gid);
}

void replace_file(const std::filesystem::path& file, std::string_view bytes) {
  if (std::filesystem::create_directory(file.parent_path())) give_back(file.parent_path());
  const std::filesystem::path draft = file.string() + ".new";
  support::write_file(draft, bytes);
  give_back(draft);
  std::filesystem::rename(draft, file);
}

}  // namespace

Result<std::string> with_section(std::string_view page, std::string_view part, std::string_view markdown) {
  const std::string opening = fmt::format("<!-- race:{} -->", part), closing = fmt::format("<!-- /race:{} -->", part);
  const std::size_t start = only_place_of(opening, page), end = only_place_of(closing, page);
  if (end == std::string_view::npos || start > end) {
    return fail(Fault::broken,
                fmt::format("{} needs one line {} and, below it, one line {}", page_name, opening, closing));
  }
  return fmt::format("{}\n\n{}\n{}", page.substr(0, start + opening.size()), markdown, page.substr(end));
}

Result<> check_docs(const std::filesystem::path& docs, std::string_view part) {
  const std::filesystem::path page = docs / page_name;
  if (access(page.c_str(), W_OK) != 0) return fail_errno(errno, "write " + page.string());
  const Result<std::string> rewritten = with_section(support::read_file(page), part, "");
  if (!rewritten) return fail(rewritten.error());
  return {};
}

Result<> write_docs(const std::filesystem::path& docs, std::string_view part, const Findings& findings) {
  // The folder is what is locked, since the page is replaced.
  const Descriptor lock(open(docs.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
  if (!lock || flock(lock.get(), LOCK_EX) != 0) return fail_errno(errno, "lock " + docs.string());
  const Result<std::string> page = with_section(support::read_file(docs / page_name), part, findings.markdown);
  if (!page) return fail(page.error());
  for (const auto& [name, bytes] : findings.images) replace_file(docs / "images" / name, bytes);
  replace_file(docs / page_name, *page);
  return {};
}

}  // namespace pagewarm::race
