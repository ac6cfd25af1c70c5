#include "tests/support/skip.h"

#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>

#include "base/text.h"
#include "tests/support/slow_nas.h"

namespace pagewarm::support {

bool in_ci() {
  const char* value = std::getenv("CI");
  return value != nullptr && (equal_ignoring_case(value, "true") || std::string_view(value) == "1");
}

bool is_root() { return geteuid() == 0; }

bool on_path(std::string_view program) {
  const char* path = std::getenv("PATH");
  return std::ranges::any_of(split(path != nullptr ? path : "", ':'), [&](std::string_view folder) {
    return access((std::filesystem::path(folder) / program).c_str(), X_OK) == 0;
  });
}

const std::string& why_no_fuse() {
  static const std::string reason = []() -> std::string {
    try {
      const SlowNas trial;
      return "";
    } catch (const std::exception& error) {
      return std::string("needs FUSE: ") + error.what();
    }
  }();
  return reason;
}

}  // namespace pagewarm::support
