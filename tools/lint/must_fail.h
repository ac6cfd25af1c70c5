#pragma once

#define PAGEWARM_LINT_SAMPLE(name) std::size_t name(std::string text)

namespace pagewarm::lint {

inline bool is_null(const int* number) {
  return number == 0;  // finds modernize-use-nullptr
}

}  // namespace pagewarm::lint
