#pragma once

#include <array>
#include <stdexcept>
#include <string>
#include <string_view>

// Each target gives any bytes to a parser, and checks what the rest of the program relies on. It returns whether the
// parser made use of them, and throws if a promise is broken.
namespace pagewarm::fuzz {

bool archive(std::string_view bytes);
bool events(std::string_view body);
bool names(std::string_view lines);
bool page(std::string_view html);
bool request(std::string_view message);
bool sessions(std::string_view text);
bool trace_lines(std::string_view text);
bool users(std::string_view text);

struct Target {
  std::string_view name;  ///< Also of its folder in seeds/ and its file in dictionaries/.
  bool (*run)(std::string_view input);
};

inline constexpr auto targets = std::to_array<Target>({
    {"archive", archive},
    {"events", events},
    {"names", names},
    {"page", page},
    {"request", request},
    {"sessions", sessions},
    {"trace_lines", trace_lines},
    {"users", users},
});

inline void require(bool holds, const char* promise) {
  if (!holds) throw std::logic_error(std::string("broken promise: ") + promise);
}

}  // namespace pagewarm::fuzz
