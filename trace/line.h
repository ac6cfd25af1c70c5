#pragma once

#include <bitset>
#include <chrono>
#include <cstdint>
#include <optional>
#include <string>

#include "base/escape.h"
#include "trace/events.h"

// An event as one line of JSON, straight from its schema. Once `out` has grown, nothing here allocates.
namespace pagewarm::trace {

/// A line's `t`.
using WallTime = std::chrono::sys_time<std::chrono::milliseconds>;

[[nodiscard]] WallTime wall_now();

/// To three decimals, which for milliseconds is a microsecond. JSON has no infinity or NaN: they become 0.
void append_value(std::string& out, double value);
void append_value(std::string& out, std::int64_t value);
inline void append_value(std::string& out, bool value) { out += value ? Text("true") : Text("false"); }
inline void append_value(std::string& out, Text value) { append_json_string(out, value); }

template <class Value>
void append_field(std::string& out, Text name, const Value& value) {
  out += ',';
  out += '"';
  out += name;
  out += '"';
  out += ':';
  append_value(out, value);
}

template <class Value>
void append_field(std::string& out, Text name, const std::optional<Value>& value) {
  if (value) append_field(out, name, *value);
}

/// Some of an event's fields, by their place in `fields()`.
using FieldSet = std::bitset<32>;

/// `source` names the other service whose event this is. `left_out` is what its sender did not give.
template <class Event>
void append_line(std::string& out, WallTime time, const Event& event, Text source = {}, FieldSet left_out = {}) {
  out += "{\"t\":";
  append_value(out, std::int64_t{time.time_since_epoch().count()});
  append_field(out, "k", Event::kind);
  if constexpr (requires { Event::subkind; }) append_field(out, "e", Event::subkind);
  std::size_t place = 0;
  for_each_field(event, [&](const auto& field, const auto& value) {
    if (!left_out[place++]) append_field(out, field.name, value);
  });
  if (!source.empty()) append_field(out, "src", source);
  out += "}\n";
}

}  // namespace pagewarm::trace
