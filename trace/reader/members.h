#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <optional>
#include <span>

#include "base/text.h"
#include "trace/events.h"
#include "trace/line.h"

// From the members of a JSON object to the fields of an event, by the event's schema.
namespace pagewarm::trace {

/// One key and its value. Nulls, arrays and objects are in no schema, and never become members.
struct Member {
  enum class Type { number, text, boolean };

  const char* key;  ///< Ends at a quote, with room after it for a comparison with any field's name.
  Type type;
  double number;  ///< Also a boolean's 0 or 1.
  Text text;

  [[nodiscard]] bool is(Text name) const {
    return key[name.size()] == '"' && std::memcmp(key, name.data(), name.size()) == 0;
  }

  /// Each is false if the value is of no use as that type. Any may be quoted, and booleans may be 0 and 1.
  bool read(double& value) const {
    if (type == Type::text) {
      const auto quoted = parse_number<double>(text);
      if (!quoted || !std::isfinite(*quoted)) return false;
      value = *quoted;
    } else if (type == Type::number) {
      value = number;
    }
    return type != Type::boolean;
  }

  bool read(std::int64_t& value) const {
    double exact = 0;
    if (!read(exact)) return false;
    value = static_cast<std::int64_t>(std::clamp(exact, -1e18, 1e18));
    return true;
  }

  bool read(bool& value) const {
    if (type == Type::text && text != "true" && text != "false") return false;
    value = type == Type::text ? text == "true" : number != 0;
    return true;
  }

  bool read(Text& value) const {
    if (type == Type::text) value = text;
    return type == Type::text;
  }

  template <class Value>
  bool read(std::optional<Value>& value) const {
    if (!read(value.emplace())) value.reset();
    return value.has_value();
  }
};

/// Returns the fields that got no value. Members that come in the schema's order, as the daemon writes them, cost one
/// comparison each.
template <class Event>
FieldSet fill(Event& event, std::span<const Member> members) {
  static constexpr auto fields = Event::fields();
  auto next = members.begin();
  FieldSet missing = ~FieldSet();
  const auto take = [&](const auto& field, std::size_t place) {
    if (next == members.end() || !next->is(field.name)) return;
    if (next->read(event.*field.member)) missing[place] = false;
    ++next;
  };
  while (next != members.end()) {
    const auto before = next;
    std::size_t place = 0;
    std::apply([&](const auto&... field) { (take(field, place++), ...); }, fields);
    if (next == before) ++next;
  }
  return missing;
}

}  // namespace pagewarm::trace
