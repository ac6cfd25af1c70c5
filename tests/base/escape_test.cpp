#include "base/escape.h"

#include <gtest/gtest.h>

namespace pagewarm {
namespace {

std::string as_json(std::string_view bytes) {
  std::string out;
  append_json_string(out, bytes);
  return out;
}

TEST(Escape, JsonStaysOneValidLineWhateverTheBytes) {
  EXPECT_EQ(as_json("a\"b\\c\n第1話"), R"("a\"b\\c\u000a第1話")");
  EXPECT_EQ(as_json("caf\xE9 \xED\xA0\x80"), "\"caf\uFFFD \uFFFD\uFFFD\uFFFD\"");
}

TEST(Escape, MarkupInANameStaysText) { EXPECT_EQ(html_escaped("<b a='\"'>&"), "&#60;b a=&#39;&#34;&#39;&#62;&#38;"); }

TEST(Escape, ANameCannotSteerATerminal) { EXPECT_EQ(printable("\x1B[2J\r\xC2\x9B é"), R"(\u{1b}[2J\u{d}\u{9b} é)"); }

TEST(Escape, EveryByteSurvivesAUrl) {
  std::string bytes;
  for (int byte = 0; byte < 256; ++byte) bytes += static_cast<char>(byte);
  EXPECT_EQ(url_decoded(url_encoded(bytes)), bytes);
  EXPECT_EQ(url_encoded("A b/1#?.jpg"), "A%20b/1%23%3F.jpg");
}

TEST(Escape, ABrokenPercentSignIsRefused) {
  for (const char* text : {"%", "%4", "%zz", "%4z", "%-1"}) EXPECT_EQ(url_decoded(text), std::nullopt) << text;
}

}  // namespace
}  // namespace pagewarm
