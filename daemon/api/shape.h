#pragma once

#include <fmt/core.h>

#include <nlohmann/json.hpp>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/result.h"

// JSON for plain structs, from one list of fields that serves both directions:
//
//   void fields(Point& p, auto field) { field("x", p.x); field("y", p.y); }
//
// For this folder's .cpp files only: nlohmann-json is slow to compile.
namespace pagewarm::api {

using Json = nlohmann::ordered_json;
/// What is read does not keep its keys' order: that costs a search through all earlier keys for each one.
using ParsedJson = nlohmann::json;

template <class T>
concept Shape = requires(T value) { fields(value, [](const char*, auto&) {}); };

template <class T>
Json encode(const T& value) {
  if constexpr (Shape<T>) {
    Json object = Json::object();
    fields(const_cast<T&>(value), [&](const char* name, const auto& member) { object[name] = encode(member); });
    return object;
  } else if constexpr (std::is_constructible_v<T, std::nullopt_t>) {
    return value ? encode(*value) : Json();
  } else if constexpr (requires { T().emplace_back(); }) {
    Json array = Json::array();
    for (const auto& element : value) array.push_back(encode(element));
    return array;
  } else {
    return value;
  }
}

/// Throws where a value has the wrong type.
template <class T>
void decode(const ParsedJson& json, T& value) {
  if constexpr (Shape<T>) {
    const auto& object = json.get_ref<const ParsedJson::object_t&>();
    fields(value, [&](const char* name, auto& member) {
      if (const auto found = object.find(name); found != object.end()) decode(found->second, member);
    });
  } else if constexpr (std::is_constructible_v<T, std::nullopt_t>) {
    if (!json.is_null()) decode(json, value.emplace());
  } else if constexpr (requires { value.emplace_back(); }) {
    for (const auto& element : json.get_ref<const ParsedJson::array_t&>()) decode(element, value.emplace_back());
  } else {
    json.get_to(value);
  }
}

/// A byte that is not UTF-8 becomes U+FFFD.
template <class T>
std::string json_of(const T& value) {
  return encode(value).dump(-1, ' ', false, Json::error_handler_t::replace);
}

/// Refuses text that is not JSON, or is nested more than 32 deep.
Result<ParsedJson> parse_json(std::string_view text);

/// `expected` says what the text should look like, for the error.
template <class T>
Result<T> parse_as(std::string_view text, std::string_view expected) {
  const Result<ParsedJson> json = parse_json(text);
  if (!json) return fail(Fault::invalid, fmt::format("{}; expected {}", json.error().message, expected));
  try {
    T value{};
    decode(*json, value);
    return value;
  } catch (const ParsedJson::exception&) {
    return fail(Fault::invalid, fmt::format("a value has the wrong type; expected {}", expected));
  }
}

}  // namespace pagewarm::api
