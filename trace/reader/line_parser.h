#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <tuple>
#include <variant>
#include <vector>

#include "trace/events.h"
#include "trace/line.h"

namespace pagewarm::trace {

/// A longer line is skipped and counted.
inline constexpr std::size_t max_line_bytes = 1 << 20;

/// Whole lines of a trace, on their way from a TraceFile to a LineParser.
struct Chunk {
  /// The parser reads up to this far past a line's end.
  static constexpr std::size_t padding = 128;

  std::vector<char> bytes;  ///< At least `size + padding` of them.
  std::size_t size = 0;
};

template <class... Events>
std::variant<std::monostate, Events...> variant_of(std::tuple<Events...>);

/// `std::monostate` stands for a kind that this version does not know.
using AnyEvent = decltype(variant_of(AllEvents{}));

/// Its text lives as long as the call that it is passed to.
struct ParsedLine {
  std::int64_t t = 0;
  Text source;  ///< `src`: the other service whose event this is, or empty.
  AnyEvent event;
  FieldSet missing;  ///< The fields that the line lacks, or gives in another type. They hold their defaults.

  /// Nothing if that field is missing. The line's event must be an `Event`.
  template <class Event, class Value>
  [[nodiscard]] std::optional<Value> given(Value Event::* member) const {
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

struct LineCounts {
  std::uint64_t read = 0;
  std::uint64_t skipped = 0;  ///< Torn, too long, or without `t` and `k`. Blank lines count as neither.
};

/// Turns lines into the events of trace/events.h, whatever program wrote them. Keys may come in any order; an unknown
/// field, or one of another type, is ignored. Damage costs only the damaged line: a whole one that a crash has left on
/// the end of a torn one, or after a run of NULs, is read. One thread at a time.
class LineParser {
 public:
  using Sink = std::function<void(const ParsedLine&)>;

  explicit LineParser(Sink sink);
  ~LineParser();

  LineCounts parse(const Chunk& chunk);

 private:
  class Implementation;
  std::unique_ptr<Implementation> implementation_;
};

}  // namespace pagewarm::trace
