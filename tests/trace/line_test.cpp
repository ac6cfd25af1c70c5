#include "trace/line.h"

#include <gmock/gmock.h>

#include <cmath>
#include <limits>
#include <nlohmann/json.hpp>
#include <random>

#include "base/escape.h"
#include "base/time.h"
#include "trace/tracer.h"

namespace pagewarm::trace {
namespace {

using testing::ElementsAre;

template <class Event>
std::string line_of(const Event& event) {
  std::string line;
  append_line(line, WallTime(1500ms), event);
  return line;
}

std::string number_text(double value) {
  std::string text;
  LineBuilder{text}.value(value);
  return text;
}

TEST(Line, HasTimeKindAndTheFieldsThatAreSet) {
  EXPECT_EQ(line_of(Request{.method = "GET", .path = "/a", .status = 200, .ms = 1.25, .conn = 1, .net_wait = 0}),
            R"({"t":1500,"k":"req","m":"GET","path":"/a","status":200,"ms":1.25,"bytes":0,"conn":1,)"
            R"("aborted":false,"netWait":0})"
            "\n");
  EXPECT_EQ(line_of(Stall{.wait = 7}), "{\"t\":1500,\"k\":\"client\",\"e\":\"stall\",\"wait\":7}\n");
}

TEST(Line, NumbersKeepThreeDecimalsAndAreAlwaysJson) {
  EXPECT_EQ(number_text(0.0504), "0.05");
  EXPECT_EQ(number_text(3.007), "3.007");
  EXPECT_EQ(number_text(9.9996), "10");
  EXPECT_EQ(number_text(-0.25), "-0.25");
  EXPECT_EQ(number_text(-0.0001), "0");
  EXPECT_EQ(number_text(std::nan("")), "0");
  EXPECT_EQ(number_text(std::numeric_limits<double>::infinity()), "0");
  EXPECT_EQ(number_text(1e300), "1000000000000000");
}

TEST(Line, IsOneLineOfJsonWhateverBytesANameHolds) {
  std::mt19937 random(1);
  for (int round = 0; round < 500; ++round) {
    std::string name(random() % 24, '\0');
    for (char& byte : name) byte = static_cast<char>(random());
    const std::string line = line_of(Seen{.path = name});
    ASSERT_EQ(line.find('\n'), line.size() - 1);
    ASSERT_EQ(nlohmann::json::parse(line)["path"], valid_utf8(name));
  }
}

TEST(Tracer, WritesOnlyWhileOnAndSaysWhenThatChanges) {
  Tracer tracer({.now = [] { return WallTime(5ms); }});
  tracer.write(Waste{1});
  tracer.set_on(true);
  tracer.set_on(true);
  tracer.write(Waste{2});
  tracer.set_on(false);
  tracer.write(Waste{3});
  EXPECT_THAT(tracer.take_lines(), ElementsAre(R"({"t":5,"k":"trace","on":true})", R"({"t":5,"k":"waste","bytes":2})",
                                               R"({"t":5,"k":"trace","on":false})"));
  EXPECT_THAT(tracer.take_lines(), ElementsAre());
}

TEST(Tracer, CountsWhatAFullQueueCannotHold) {
  Tracer tracer({.queue_bytes = 200'000});
  tracer.set_on(true);
  for (int line = 1; line < 10'000; ++line) tracer.write(Waste{line});

  const Tracer::Taken taken = tracer.take();
  std::string text;
  for (const Batch& batch : taken.batches) text += batch.text;
  EXPECT_LT(text.size(), 200'100U);
  EXPECT_GT(taken.dropped, 0U);
  EXPECT_EQ(std::ranges::count(text, '\n') + taken.dropped, 10'000U);

  tracer.write(Waste{1});
  EXPECT_EQ(tracer.take_lines().size(), 1U);
}

}  // namespace
}  // namespace pagewarm::trace
