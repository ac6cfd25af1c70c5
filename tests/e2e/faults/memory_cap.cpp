#include "tests/e2e/faults/memory_cap.h"

#include "base/text.h"
#include "tests/support/faults/resources.h"

namespace pagewarm::support {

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
