// A trace that any program may have written, and any crash may have torn.

#include <algorithm>
#include <utility>
#include <variant>

#include "tests/fuzz/targets.h"
#include "trace/line.h"
#include "trace/reader/line_parser.h"

namespace pagewarm::fuzz {
namespace {

struct Reading {
  trace::LineCounts counts;
  std::string rewritten;  ///< The events of known kinds, as the daemon would write them.
  std::vector<std::pair<std::int64_t, std::size_t>> times_and_kinds;
};

void take_line(Reading& reading, const trace::Line& line) {
  require(line.t >= 0 && line.t < 253'402'300'800'000, "a time lies between the years 1970 and 9999");
  const auto rewrite = [&]<class Event>(const Event& event) {
    if constexpr (!std::is_same_v<Event, std::monostate>) {
      trace::append_line(reading.rewritten, trace::WallTime(std::chrono::milliseconds(line.t)), event, line.source);
      reading.times_and_kinds.emplace_back(line.t, line.event.index());
    }
  };
  std::visit(rewrite, line.event);
}

/// The chunk has the least padding that it may, so that the sanitizer sees any read past it.
Reading read_trace(std::string_view text, char padding = ' ') {
  trace::Chunk chunk{std::vector<char>(text.size() + trace::Chunk::padding, padding), text.size()};
  std::ranges::copy(text, chunk.bytes.begin());
  Reading reading;
  std::uint64_t delivered = 0;
  reading.counts = trace::LineParser([&](const trace::Line& line) {
                     ++delivered;
                     take_line(reading, line);
                   }).parse(chunk);
  require(reading.counts.read == delivered, "every event is counted");
  return reading;
}

}  // namespace

bool trace_lines(std::string_view text) {
  const Reading first = read_trace(text);
  require(std::cmp_less_equal(first.counts.skipped, std::ranges::count(text, '\n') + 1), "no line is skipped twice");
  require(read_trace(text, '"').rewritten == first.rewritten, "what lies past the end changes nothing");

  const std::string sound = "{\"t\":1,\"k\":\"trace\",\"on\":true}\n";
  const Reading between = read_trace(sound + std::string(text) + '\n' + sound);
  require(between.rewritten == sound + first.rewritten + sound && between.counts.skipped == first.counts.skipped,
          "damage costs only the damaged line");

  const Reading again = read_trace(first.rewritten);
  require(again.counts.skipped == 0 && again.times_and_kinds == first.times_and_kinds,
          "what was read can be written and read again");
  return !first.rewritten.empty();
}

}  // namespace pagewarm::fuzz
