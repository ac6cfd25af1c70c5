#pragma once

#include <string>

#include "base/result.h"

namespace pagewarm::cli {

struct UserOptions {
  std::string name;
  std::string file;
  std::string password_env;
};

// Each changes one user's lines, and says what it did.
[[nodiscard]] Result<> set_user(const UserOptions& options);
[[nodiscard]] Result<> remove_user(const UserOptions& options);

}  // namespace pagewarm::cli
