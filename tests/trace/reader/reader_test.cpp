#include <fmt/format.h>
#include <fmt/ranges.h>
#include <gmock/gmock.h>
#include <zlib.h>

#include <algorithm>
#include <random>
#include <string>
#include <vector>

#include "tests/support/scratch.h"
#include "trace/line.h"
#include "trace/reader/line_parser.h"
#include "trace/reader/trace_file.h"

namespace pagewarm::trace {
namespace {

using namespace std::string_literals;
using testing::ElementsAre;
using testing::HasSubstr;

/// What was read, with each event as the writer would spell it.
struct Reading {
  std::vector<std::string> lines;
  LineCounts counts;
  bool truncated = false;
  std::string error;
};

std::string respelled(const Line& line) {
  std::string text;
  std::visit(
      [&]<class Event>(const Event& event) {
        if constexpr (!std::is_same_v<Event, std::monostate>) {
          append_line(text, WallTime(std::chrono::milliseconds(line.t)), event, line.source);
        }
      },
      line.event);
  return text;
}

Reading read_bytes(std::string_view bytes) {
  const support::Scratch scratch;
  support::write_file(scratch / "trace", bytes);
  auto file = TraceFile::open(scratch / "trace");
  Reading reading;
  LineParser parser([&](const Line& line) { reading.lines.push_back(respelled(line)); });
  Chunk chunk;
  auto more = file->read(chunk);
  for (; more && *more; more = file->read(chunk)) {
    const LineCounts counts = parser.parse(chunk);
    reading.counts.read += counts.read;
    reading.counts.skipped += counts.skipped;
  }
  if (!more) reading.error = more.error().message;
  reading.truncated = file->truncated();
  return reading;
}

std::string gzipped(std::string_view bytes) {
  const support::Scratch scratch;
  gzFile file = gzopen((scratch / "gz").c_str(), "wb");
  gzwrite(file, bytes.data(), static_cast<unsigned>(bytes.size()));
  gzclose(file);
  return support::read_file(scratch / "gz");
}

std::string scan_line(int t) {
  return fmt::format(R"({{"t":{},"k":"scan","mode":"full","ms":2.5,"changed":1}})", t) + "\n";
}

std::string scan_lines(int count) {
  std::string text;
  for (int t = 0; t < count; ++t) text += scan_line(t);
  return text;
}

void give_value(double& value, int n) { value = n + 0.125; }
void give_value(std::int64_t& value, int n) { value = n; }
void give_value(bool& value, int /*n*/) { value = true; }
void give_value(Text& value, int /*n*/) { value = "a \"name\"\\\n第1話"; }
template <class Value>
void give_value(std::optional<Value>& value, int n) {
  give_value(value.emplace(), n);
}

TEST(TraceReader, ReadsBackEveryFieldOfEveryEventThatTheWriterKnows) {
  std::vector<std::string> written;
  const auto write = [&](auto event) {
    int n = 0;
    for_each_field(event, [&](const auto&, auto& value) { give_value(value, ++n); });
    append_line(written.emplace_back(), WallTime(std::chrono::milliseconds(1793232000123)), event, "komga");
  };
  std::apply([&](auto... events) { (write(events), ...); }, AllEvents{});
  EXPECT_EQ(read_bytes(fmt::format("{}", fmt::join(written, ""))).lines, written);
}

// A leading space sends a line past the quick way for the daemon's own, to the general parser.
TEST(TraceReader, ALineReadsTheSameWhicheverWayItIsParsed) {
  const auto expect_same = [](const std::string& line) {
    EXPECT_EQ(read_bytes(line).lines, read_bytes(" " + line).lines) << line;
  };
  for (const std::string value : {"0",
                                  "007",
                                  "1.",
                                  ".5",
                                  "0.001",
                                  "12.3456789",
                                  "-1",
                                  "1e3",
                                  "999999999999999",
                                  "99999999999999999999999",
                                  "1234567890.5",
                                  "true",
                                  "null",
                                  "\"7\"",
                                  "\"第1話\"",
                                  "\"\xff\"",
                                  "\"a\\nb\"",
                                  "\"a\tb\"",
                                  "\"}",
                                  "\"}\"",
                                  ""}) {
    for (const char* field : {"m", "status", "ms", "aborted", "disk", "user", "src", "e", "t"})
      expect_same(fmt::format(R"({{"t":5,"k":"req","{}":{}}})", field, value));
    expect_same(R"({"t":)" + value + R"(,"k":"client","e":"view","wait":2.5})");
  }
}

TEST(TraceReader, KeysComeInAnyOrderAmongUnknownOnes) {
  const Reading reading = read_bytes(
      R"( { "changed": 1, "x": {"t": 9, "k": ["req"]}, "ms": 25e-1, "msx": 7, "k": "Scan", "m": 0, "mode": "full", "t": 5.0 } )");
  EXPECT_THAT(reading.lines, ElementsAre(scan_line(5)));
}

TEST(TraceReader, AFieldOfAnotherTypeIsLeftOutAndTheLineKept) {
  const Reading reading =
      read_bytes(R"({"t":"5","k":"client","e":"hello","browser":"Firefox","viewport":[1,2],"connection":4,"user":null})"
                 "\n"
                 R"({"t":6,"k":"client","e":"view","wait":"12.5","preloaded":1,"user":{"id":3}})");
  EXPECT_THAT(reading.lines,
              ElementsAre("{\"t\":5,\"k\":\"client\",\"e\":\"hello\",\"browser\":\"Firefox\"}\n",
                          "{\"t\":6,\"k\":\"client\",\"e\":\"view\",\"wait\":12.5,\"preloaded\":true}\n"));
}

TEST(TraceReader, AnUnknownKindIsReadAndALineWithoutTimeOrKindIsSkipped) {
  const Reading reading =
      read_bytes("{\"t\":1,\"k\":\"new\"}\n{\"k\":\"scan\"}\n{\"t\":1}\n[1]\n7\n{\"t\":-1,\"k\":\"scan\"}\n");
  EXPECT_EQ(reading.counts.read, 1);
  EXPECT_EQ(reading.counts.skipped, 5);
}

TEST(TraceReader, ByteOrderMarksBlankLinesAndAnyLineEndCostNothing) {
  for (const std::string_view end : {"\r\n", "\r", "\n\n \t\n", "\n\xef\xbb\xbf"}) {
    std::string text = "\xef\xbb\xbf";
    for (const char c : scan_lines(3000)) text += c == '\n' ? end : std::string_view(&c, 1);
    const Reading reading = read_bytes(text);
    EXPECT_EQ(reading.counts.read, 3000);
    EXPECT_EQ(reading.counts.skipped, 0);
  }
}

TEST(TraceReader, ALineTornAnywhereCostsOnlyItself) {
  const std::string line = scan_line(2);
  for (std::size_t kept = 1; kept < line.size() - 1; ++kept) {
    for (const std::string& after : {"\n"s, ""s, "\0\0\0"s}) {
      const Reading reading = read_bytes(scan_line(1) + line.substr(0, kept) + after + scan_line(3));
      EXPECT_THAT(reading.lines, ElementsAre(scan_line(1), scan_line(3))) << kept;
      EXPECT_EQ(reading.counts.skipped, 1) << kept;
    }
  }
}

TEST(TraceReader, ARunOfNulsOfAnyLengthDoesNotTakeTheNextLineWithIt) {
  const Reading reading = read_bytes(scan_line(1) + std::string(max_line_bytes * 3 / 2, '\0') + scan_line(2));
  EXPECT_THAT(reading.lines, ElementsAre(scan_line(1), scan_line(2)));
  EXPECT_EQ(reading.counts.skipped, 1);
}

TEST(TraceReader, ALineIsReadUpToTheLimitAndSkippedPastIt) {
  const auto line_of = [](std::size_t size) {
    std::string line = R"({"t":1,"k":"new","pad":")";
    line.resize(size - 2, 'x');
    return line + "\"}\n";
  };
  const Reading reading =
      read_bytes(line_of(max_line_bytes) + line_of(max_line_bytes + 1) + line_of(2 * max_line_bytes) + scan_line(2));
  EXPECT_THAT(reading.lines, ElementsAre("", scan_line(2)));
  EXPECT_EQ(reading.counts.skipped, 2);
}

TEST(TraceReader, ANameThatIsNotUtf8DoesNotCostItsLine) {
  EXPECT_THAT(read_bytes("{\"t\":1,\"k\":\"seen\",\"path\":\"caf\xe9\",\"warmed\":true}").lines,
              ElementsAre(HasSubstr("caf\xef\xbf\xbd")));
}

TEST(TraceReader, RandomDamageNeverReachesTheLinesAroundIt) {
  std::mt19937 random(1);
  constexpr int rounds = 2000;
  std::string text;
  for (int t = 0; t < rounds; ++t) {
    std::string damaged = R"({"t":7,"k":"req","path":"a\"b","x":{"y":[1,{"z":null}]},"ms":1.5e2,"aborted":false})";
    for (int i = 0; i < 3; ++i) damaged[random() % damaged.size()] = "{}[]\",:\\\0 1e\xff"[random() % 13];
    text += damaged + "\n" + scan_line(t);
  }
  const Reading reading = read_bytes(text);
  EXPECT_EQ(
      std::ranges::count_if(reading.lines, [](const auto& line) { return line.find("full") != std::string::npos; }),
      rounds);
}

TEST(TraceReader, ReadsGzipAsFarAsItGoes) {
  const std::string packed = gzipped(scan_lines(5000));
  EXPECT_EQ(read_bytes(packed + packed).counts.read, 10000);
  const Reading half = read_bytes(packed.substr(0, packed.size() / 2));
  EXPECT_TRUE(half.truncated);
  EXPECT_GT(half.counts.read, 1000);
}

TEST(TraceReader, WhatItCannotReadIsNamed) {
  std::string damaged = gzipped(scan_lines(100));
  damaged[damaged.size() - 6] ^= 1;
  EXPECT_THAT(read_bytes(damaged).error, HasSubstr("damaged gzip"));
  EXPECT_THAT(read_bytes("\xff\xfe{\0\"\0"s).error, HasSubstr("UTF-16"));
  EXPECT_THAT(read_bytes("\x28\xb5\x2f\xfd....").error, HasSubstr("zstdcat"));
  EXPECT_THAT(TraceFile::open("/nowhere/trace.jsonl").error().message, HasSubstr("no such file"));
}

}  // namespace
}  // namespace pagewarm::trace
