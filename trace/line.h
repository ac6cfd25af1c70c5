#pragma once

#include <algorithm>
#include <array>
#include <bitset>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <tuple>
#include <variant>

#include "trace/events.h"

// An event as one line of JSON, straight from its schema. Once `out` has grown, nothing here allocates.
namespace pagewarm::trace {

/// A line's `t`.
using WallTime = std::chrono::sys_time<std::chrono::milliseconds>;

[[nodiscard]] WallTime wall_now();

/// Gathers a line's many small pieces on the stack, where adding one needs no check, and appends them to `out` in one
/// go. It has room for any event's names and numbers; text, which has no bound, goes straight to `out`.
class LineBuilder {
 public:
  static constexpr std::size_t capacity = 1024, max_number_bytes = 21;

  explicit LineBuilder(std::string& out) : out_(out) {}
  LineBuilder(const LineBuilder&) = delete;
  ~LineBuilder() { flush(); }

  void literal(Text text) { end_ = std::copy_n(text.data(), text.size(), end_); }

  /// To three decimals, which for milliseconds is a microsecond. JSON has no infinity or NaN: they become 0.
  void value(double number);
  void value(std::int64_t number);
  void value(bool truth) { literal(truth ? Text("true") : Text("false")); }
  void value(Text text);

  template <class Value>
  void field(Text name, const Value& given) {
    literal(",\"");
    literal(name);
    literal("\":");
    value(given);
  }

  template <class Value>
  void field(Text name, const std::optional<Value>& given) {
    if (given) field(name, *given);
  }

 private:
  void flush();

  std::string& out_;
  std::array<char, capacity> pieces_;
  char* end_ = pieces_.data();
};

/// Some of an event's fields, by their place in `fields()`.
using FieldSet = std::bitset<32>;

template <class... Events>
std::variant<std::monostate, Events...> variant_of(std::tuple<Events...>);

/// `std::monostate` stands for a kind that this version does not know.
using AnyEvent = decltype(variant_of(AllEvents{}));

/// An event with its time, as the daemon emits it or a trace holds it. Its text lives as long as the call that it is
/// passed to.
struct Line {
  std::int64_t t = 0;
  Text source;  ///< `src`: the other service whose event this is, or empty.
  AnyEvent event;
  FieldSet missing;  ///< The fields that the line lacks, or gives in another type. They hold their defaults.

  /// Nothing if that field is missing. The line's event must be an `Event`.
  template <class Event, class Value>
  [[nodiscard, gnu::flatten]] std::optional<Value> given(Value Event::* member) const {
    const Event& of = std::get<Event>(event);
    std::size_t place = 0;
    bool is_missing = false;
    for_each_field(of, [&](const auto&, const auto& value) {
      if (static_cast<const void*>(&value) == &(of.*member)) is_missing = missing[place];
      ++place;
    });
    return is_missing ? std::nullopt : std::optional(of.*member);
  }
};

/// `source` names the other service whose event this is. `left_out` is what its sender did not give.
template <class Event>
void append_line(std::string& out, WallTime time, const Event& event, Text source = {}, FieldSet left_out = {}) {
  // Each field, and `t`, `k` and the line's end, takes at most a name, its punctuation and a number.
  static_assert(
      std::apply([](auto... field) { return (64 + ... + (field.name.size() + 4 + LineBuilder::max_number_bytes)); },
                 fields_of<Event>) <= LineBuilder::capacity);
  LineBuilder line(out);
  line.literal("{\"t\":");
  line.value(std::int64_t{time.time_since_epoch().count()});
  line.literal(",\"k\":\"");
  line.literal(Event::kind);
  line.literal("\"");
  if constexpr (requires { Event::subkind; }) line.field("e", Event::subkind);
  std::size_t place = 0;
  for_each_field(event, [&](const auto& field, const auto& value) {
    if (!left_out[place++]) line.field(field.name, value);
  });
  if (!source.empty()) line.field("src", source);
  line.literal("}\n");
}

}  // namespace pagewarm::trace
