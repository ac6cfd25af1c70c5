#pragma once

#include <span>
#include <string>

namespace pagewarm::formats {

/// Converts those of one archive's names that are not UTF-8. An archive does not say which code page it uses: they are
/// taken as Shift-JIS if all are valid in it and one makes no sense as a Western word, and otherwise as CP437.
void decode_legacy_names(std::span<std::string* const> names);

}  // namespace pagewarm::formats
