#include "tests/race/cgroup.h"

#include <fmt/core.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <fstream>
#include <optional>
#include <stdexcept>
#include <string>
#include <system_error>

#include "tests/support/scratch.h"

namespace pagewarm::race {
namespace {

/// This process's cgroup, from the line of /proc/self/cgroup that holds `mark`.
std::optional<std::filesystem::path> own_cgroup(std::string_view mark) {
  std::ifstream groups("/proc/self/cgroup");
  for (std::string line; std::getline(groups, line);) {
    if (const std::size_t at = line.find(mark); at != std::string::npos) return line.substr(at + mark.size());
  }
  return std::nullopt;
}

// Version 2 gives no controller to the children of a cgroup that has processes, so there the parent is the nearest
// cgroup above that hands memory down.
std::filesystem::path parent_cgroup() {
  const std::filesystem::path top = "/sys/fs/cgroup";
  if (const auto own = own_cgroup(":memory:/")) {
    // A container sees its own cgroup at the top.
    return exists(top / "memory" / *own) ? top / "memory" / *own : top / "memory";
  }
  for (std::filesystem::path group = own_cgroup("0::/").value_or("");; group = group.parent_path()) {
    if (support::read_file(top / group / "cgroup.subtree_control").find("memory") != std::string::npos)
      return top / group;
    if (group.empty()) throw std::runtime_error("no cgroup here hands the memory controller to its children");
  }
}

}  // namespace

MemoryCgroup::MemoryCgroup(std::uint64_t limit_bytes) {
  std::string name = parent_cgroup() / "pagewarm-race-XXXXXX";
  if (mkdtemp(name.data()) == nullptr) throw std::system_error(errno, std::generic_category(), "cannot make " + name);
  folder_ = name;
  std::ofstream limit(folder_ / (exists(folder_ / "memory.max") ? "memory.max" : "memory.limit_in_bytes"));
  if (limit << limit_bytes << std::flush) return;
  rmdir(folder_.c_str());
  throw std::runtime_error("cannot set a memory limit on " + name);
}

MemoryCgroup::~MemoryCgroup() {
  // It stays busy for a moment after its last member has ended.
  if (!support::eventually([&] { return rmdir(folder_.c_str()) == 0 || errno == ENOENT; })) {
    fmt::print(stderr, "race: cannot remove the cgroup {}\n", folder_.string());
  }
}

support::Arguments MemoryCgroup::around(const support::Arguments& command) const {
  support::Arguments joined{"sh", "-c", R"(echo $$ >"$0" && exec "$@")", folder_ / "cgroup.procs"};
  joined.insert(joined.end(), command.begin(), command.end());
  return joined;
}

bool MemoryCgroup::was_full() const {
  if (const std::string events = support::read_file(folder_ / "memory.events"); !events.empty()) {
    return events.find("\nmax 0\n") == std::string::npos;
  }
  return support::read_file(folder_ / "memory.failcnt") != "0\n";
}

}  // namespace pagewarm::race
