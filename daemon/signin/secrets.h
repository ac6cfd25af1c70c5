#pragma once

#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>

namespace pagewarm::signin {

/// 256 random bits, in hex.
[[nodiscard]] std::string random_token();

/// A quick one-way hash of the parts, in hex. No two lists of parts share their input to it.
[[nodiscard]] std::string digest_of(std::initializer_list<std::string_view> parts);

/// Slow on purpose: keep it off the loop.
[[nodiscard]] bool password_matches(const std::string& password, const std::string& hash);

struct Credentials {
  std::string user, password;
};

/// From an Authorization header. Nothing if it is not well-formed HTTP Basic.
[[nodiscard]] std::optional<Credentials> parse_basic(std::string_view authorization);

}  // namespace pagewarm::signin
