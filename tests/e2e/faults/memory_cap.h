#pragma once

#include <cstdint>

#include "tests/e2e/faults/under_fault.h"
#include "tests/support/memory_cgroup.h"
#include "tests/support/sanitized.h"

namespace pagewarm::support {

/// The daemon gets 128 MB. A cgroup enforces that where one can be made, and its peak is checked in any case.
class UnderMemoryCap : public UnderFault {
 protected:
  /// A sanitizer's shadow memory and quarantine need far more than the daemon.
  const std::uint64_t cap_bytes_ = std::uint64_t{sanitized() ? 4096U : 128U} << 20;

  void start(const DaemonOptions& options = {});
  void TearDown() override;

  MemoryCgroup cgroup_{cap_bytes_};
};

}  // namespace pagewarm::support
