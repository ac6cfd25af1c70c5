#include "tests/support/memory_cgroup.h"

#include <gtest/gtest.h>
#include <unistd.h>

#include <cstdlib>
#include <fstream>
#include <memory>
#include <optional>
#include <string>

#include "tests/support/scratch.h"
#include "tests/support/wait.h"

namespace pagewarm::support {
namespace {

/// Never creates the file.
bool set_in_cgroup(const std::filesystem::path& file, std::uint64_t value) {
  return static_cast<bool>(std::ofstream(file, std::ios::in) << value << std::flush);
}

/// This process's cgroup below `top`, from the line of /proc/self/cgroup that holds `mark`.
std::optional<std::filesystem::path> own_cgroup(const std::filesystem::path& top, std::string_view mark) {
  std::ifstream groups("/proc/self/cgroup");
  for (std::string line; std::getline(groups, line);) {
    const std::size_t at = line.find(mark);
    if (at == std::string::npos) continue;
    // A container may see its own cgroup at the top.
    const std::filesystem::path own = top / line.substr(at + mark.size());
    return exists(own) ? own : top;
  }
  return std::nullopt;
}

}  // namespace

MemoryCgroup::MemoryCgroup(std::uint64_t limit_bytes) {
  const std::filesystem::path top = "/sys/fs/cgroup";
  const auto version_1 = own_cgroup(top / "memory", ":memory:/");
  std::filesystem::path parent = own_ = version_1.value_or(own_cgroup(top, "0::/").value_or(top));
  // Version 2 gives no controller to the children of a cgroup that has processes, so there the parent is the nearest
  // cgroup above that hands memory down.
  while (!version_1 && read_file(parent / "cgroup.subtree_control").find("memory") == std::string::npos) {
    if (parent == top) return;
    parent = parent.parent_path();
  }
  std::string name = parent / "pagewarm-test-XXXXXX";
  if (mkdtemp(name.data()) == nullptr) return;
  if (!set_in_cgroup(name + (version_1 ? "/memory.limit_in_bytes" : "/memory.max"), limit_bytes)) {
    rmdir(name.c_str());
    return;
  }
  folder_ = name;
  for (const char* swap : {"memory.swappiness", "memory.swap.max"}) set_in_cgroup(folder_ / swap, 0);
}

MemoryCgroup::~MemoryCgroup() {
  if (!exists()) return;
  // It stays busy for a moment after its last member has ended.
  EXPECT_TRUE(eventually([&] { return rmdir(folder_.c_str()) == 0; })) << "cannot remove " << folder_;
}

void MemoryCgroup::start_inside(const std::function<void()>& start) const {
  if (!exists()) return start();
  ASSERT_TRUE(set_in_cgroup(folder_ / "cgroup.procs", getpid()));
  const auto leave = [](const MemoryCgroup* self) { set_in_cgroup(self->own_ / "cgroup.procs", getpid()); };
  const std::unique_ptr<const MemoryCgroup, decltype(leave)> however_it_ends(this);
  start();
}

bool MemoryCgroup::was_full() const {
  if (const std::string events = read_file(folder_ / "memory.events"); !events.empty()) {
    return events.find("\nmax 0\n") == std::string::npos;
  }
  return read_file(folder_ / "memory.failcnt") != "0\n";
}

}  // namespace pagewarm::support
