#include <fmt/core.h>
#include <gmock/gmock.h>

#include "daemon/api/listing.h"

namespace pagewarm::api {
namespace {

using testing::HasSubstr;

/// The path, or the error.
std::string read_with_extra(const std::string& value) {
  const Result<Position> position = parse_position(R"({"extra":)" + value + R"(,"path":"A/1"})");
  return position ? position->path.value_or("") : position.error().message;
}

std::string nested(std::size_t depth) { return std::string(depth, '[') + std::string(depth, ']'); }

TEST(Shapes, MayBeNestedUpToTheLimit) {
  EXPECT_EQ(read_with_extra(nested(31)), "A/1");
  EXPECT_THAT(read_with_extra(nested(32)), HasSubstr("limit of 32"));
  EXPECT_THAT(read_with_extra(std::string(100'000, '[')), HasSubstr("limit of 32"));
}

TEST(Shapes, CountNoBracketInText) {
  EXPECT_EQ(read_with_extra(R"("\")" + nested(40) + '"'), "A/1");
  EXPECT_THAT(read_with_extra(R"(["]]\\",)" + nested(31) + ']'), HasSubstr("limit of 32"));
}

// Both are near the largest body, and are read on the event loop.
TEST(Shapes, MayBeWide) {
  std::string objects = "[{}", keys = R"({"":0)";
  for (int count = 0; count < 80'000; ++count) objects += ",{}";
  for (int count = 0; count < 25'000; ++count) keys += fmt::format(R"(,"{:05}":0)", count);
  EXPECT_EQ(read_with_extra(objects + ']'), "A/1");
  EXPECT_EQ(read_with_extra(keys + '}'), "A/1");
}

TEST(Shapes, SayWhatIsExpected) {
  EXPECT_THAT(read_with_extra("}"), HasSubstr("not valid JSON; expected {"));
  EXPECT_THAT(parse_position(R"({"path":1})").error().message, HasSubstr("wrong type; expected {"));
  EXPECT_EQ(parse_position("\xEF\xBB\xBF{\"path\":\"A/1\"}\r\n").value().path, "A/1");
}

}  // namespace
}  // namespace pagewarm::api
