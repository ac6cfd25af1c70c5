#pragma once

#include <string>

#include "daemon/api/status.h"
#include "tools/terminal/style.h"

namespace pagewarm::cli {

/// The daemon's state for a person: a topic a line, with what is wrong and what to do about it.
[[nodiscard]] std::string status_text(const api::Status& status, const terminal::Style& style = {});

[[nodiscard]] std::string deck_text(const api::Status& status, const terminal::Style& style);

}  // namespace pagewarm::cli
