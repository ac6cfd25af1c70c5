#include "tests/e2e/faults/memory_cap.h"

#include <sys/stat.h>

#include <fstream>

#include "base/text.h"
#include "tests/support/faults/resources.h"

namespace pagewarm::support {
namespace {

/// Never creates the file.
bool set_in_cgroup(const std::filesystem::path& file, std::uint64_t value) {
  return static_cast<bool>(std::ofstream(file, std::ios::in) << value << std::flush);
}

}  // namespace

MemoryCgroup::MemoryCgroup(std::uint64_t limit_bytes) {
  const std::string memberships = read_file("/proc/self/cgroup");
  for (const std::string_view line : split(memberships, '\n')) {
    const auto fields = split(line, ':');
    if (fields.size() != 3) continue;
    const std::string own(fields[2]);
    if (fields[1] == "memory" && create("/sys/fs/cgroup/memory" + own, "memory.limit_in_bytes", limit_bytes)) return;
    if (fields[1].empty() && create("/sys/fs/cgroup" + own, "memory.max", limit_bytes)) return;
  }
}

bool MemoryCgroup::create(const std::filesystem::path& parent, const char* limit_file, std::uint64_t limit_bytes) {
  const std::filesystem::path folder = parent / ("pagewarm-test-" + std::to_string(getpid()));
  if (access((parent / "cgroup.procs").c_str(), W_OK) != 0 || mkdir(folder.c_str(), 0755) != 0) return false;
  if (!set_in_cgroup(folder / limit_file, limit_bytes)) {
    rmdir(folder.c_str());
    return false;
  }
  for (const char* swap : {"memory.swappiness", "memory.swap.max"}) set_in_cgroup(folder / swap, 0);
  folder_ = folder;
  return true;
}

MemoryCgroup::~MemoryCgroup() {
  if (!exists()) return;
  EXPECT_TRUE(eventually([&] { return rmdir(folder_.c_str()) == 0; })) << "cannot remove " << folder_;
}

void MemoryCgroup::start_inside(const std::function<void()>& start) const {
  if (!exists()) return start();
  ASSERT_TRUE(set_in_cgroup(folder_ / "cgroup.procs", getpid()));
  const auto leave = [](const MemoryCgroup* self) {
    set_in_cgroup(self->folder_.parent_path() / "cgroup.procs", getpid());
  };
  const std::unique_ptr<const MemoryCgroup, decltype(leave)> however_it_ends(this);
  start();
}

void UnderMemoryCap::start(const DaemonOptions& options) {
  cgroup_.start_inside([&] { UnderFault::start(options); });
}

void UnderMemoryCap::TearDown() {
  if (daemon_ && !daemon_->process().status()) {
    const std::uint64_t peak = footprint_of(daemon_->process().pid()).peak_resident_bytes;
    RecordProperty("peak", human_bytes(peak) + (cgroup_.exists() ? " in a cgroup" : ""));
    EXPECT_LT(peak, cap_bytes_);
  }
  UnderFault::TearDown();
}

}  // namespace pagewarm::support
