#pragma once

#include <simdjson.h>

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace pagewarm::servers {

/// A value in a server's reply, which it keeps alive. Versions of a server differ in what they send, so whatever is
/// absent, null or of another type reads as empty or zero.
class Json {
 public:
  Json() = default;
  /// Absent unless `text` is an object or an array.
  [[nodiscard]] static Json parse(const std::string& text);

  explicit operator bool() const { return document_ != nullptr; }
  [[nodiscard]] bool is_array() const { return document_ && value_.is_array(); }

  [[nodiscard]] Json operator[](const char* name) const { return *this ? within(value_[name]) : Json(); }
  [[nodiscard]] Json first() const { return *this ? within(value_.at(0)) : Json(); }
  [[nodiscard]] std::vector<Json> items() const;

  /// A string, or a whole number's digits: identifiers come as either.
  [[nodiscard]] std::string text() const;
  [[nodiscard]] bool is_true() const { return as<bool>().value_or(false); }
  /// From 0 to 10^15, so that no arithmetic on it overflows.
  [[nodiscard]] double number() const;
  [[nodiscard]] std::int64_t whole() const { return static_cast<std::int64_t>(number()); }
  /// An ISO 8601 time, in UTC unless it says otherwise. 0 for anything before 1970, which is how .NET says "never".
  [[nodiscard]] std::int64_t epoch_ms() const;

 private:
  template <class T>
  [[nodiscard]] std::optional<T> as() const {
    T value{};
    return *this && value_.get(value) == simdjson::SUCCESS ? std::optional(value) : std::nullopt;
  }
  [[nodiscard]] Json within(simdjson::simdjson_result<simdjson::dom::element> found) const;

  std::shared_ptr<const simdjson::dom::document> document_;
  simdjson::dom::element value_;
};

}  // namespace pagewarm::servers
