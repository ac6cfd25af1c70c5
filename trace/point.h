#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string_view>

namespace pagewarm::trace {

enum class Category : std::uint8_t { request, warm, scan, archive, database, proxy, watch, storage, user };

inline constexpr std::array category_names{"request", "warm",  "scan",    "archive", "database",
                                           "proxy",   "watch", "storage", "user"};

[[nodiscard]] constexpr const char* name_of(Category category) {
  return category_names[static_cast<std::size_t>(category)];
}

/// A measure point's name. Only a literal makes one, so no path or user can reach a profile.
class Name {
 public:
  consteval Name(const char* literal) : text_(literal) {
    for (const char c : std::string_view(literal)) hash_ = hash_ * 1'000'003 + static_cast<unsigned char>(c);
  }

  [[nodiscard]] constexpr const char* text() const { return text_; }
  /// The same for the same text, wherever the linker puts it.
  [[nodiscard]] constexpr std::uint64_t hash() const { return hash_; }

 private:
  const char* text_;
  std::uint64_t hash_ = 0;
};

struct Point {
  Category category = Category::request;
  Name name = "";
};

}  // namespace pagewarm::trace
