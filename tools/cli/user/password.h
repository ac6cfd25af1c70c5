#pragma once

#include <string>

#include "base/result.h"

namespace pagewarm::cli {

/// From `variable` if one is named. Otherwise typed twice at a terminal, or the first line of standard input.
[[nodiscard]] Result<std::string> obtain_password(const std::string& user, const std::string& variable);

/// With bcrypt, as `htpasswd -B` does. Refuses a password that bcrypt would cut short.
[[nodiscard]] Result<std::string> hash_password(const std::string& password);

}  // namespace pagewarm::cli
