#pragma once

#include <gtest/gtest.h>

#include <string>
#include <string_view>

/// In a test's body or SetUp. Skips it where the machine lacks something, and fails it there under CI=true.
#define SKIP_UNLESS(condition, reason)                                           \
  do {                                                                           \
    if (condition) break;                                                        \
    if (::pagewarm::support::in_ci()) FAIL() << "CI may not skip: " << (reason); \
    GTEST_SKIP() << (reason);                                                    \
  } while (false)

#define NEEDS_ROOT() SKIP_UNLESS(::pagewarm::support::is_root(), "needs root")
#define NEEDS_FUSE() SKIP_UNLESS(::pagewarm::support::why_no_fuse().empty(), ::pagewarm::support::why_no_fuse())
#define NEEDS_PROGRAM(name) SKIP_UNLESS(::pagewarm::support::on_path(name), std::string("needs ") + (name))

namespace pagewarm::support {

[[nodiscard]] bool in_ci();
[[nodiscard]] bool is_root();
[[nodiscard]] bool on_path(std::string_view program);

/// Empty if a SlowNas can be mounted here, which is found by trying.
[[nodiscard]] const std::string& why_no_fuse();

}  // namespace pagewarm::support
