#include "daemon/http/conditional.h"

#include <gmock/gmock.h>

#include <random>

#include "daemon/http/date.h"

namespace pagewarm::http {
namespace {

using testing::FieldsAre;

constexpr Representation page{1000, R"("v1")", 784'111'777};
const std::string page_time = "Sun, 06 Nov 1994 08:49:37 GMT";
const std::string earlier = "Sun, 06 Nov 1994 08:49:36 GMT";
const std::string later = "Sun, 06 Nov 1994 08:49:38 GMT";

Selection with(Headers headers, const Representation& file = page) {
  return select(Request{.headers = std::move(headers)}, file);
}

TEST(Range, SelectsTheBytesThatExist) {
  EXPECT_THAT(with({}), FieldsAre(200, 0, 1000));
  EXPECT_THAT(with({{"range", "bytes=0-0"}}), FieldsAre(206, 0, 1));
  EXPECT_THAT(with({{"Range", "Bytes=990-"}}), FieldsAre(206, 990, 10));
  EXPECT_THAT(with({{"Range", "bytes=-10"}}), FieldsAre(206, 990, 10));
  EXPECT_THAT(with({{"Range", "bytes=-5000"}}), FieldsAre(206, 0, 1000));
  EXPECT_THAT(with({{"Range", "bytes=500-99999999999999999999999"}}), FieldsAre(206, 500, 500));
}

TEST(Range, BeyondTheEndCannotBeSatisfied) {
  for (const char* range : {"bytes=1000-", "bytes=-0", "bytes=99999999999999999999999-"}) {
    EXPECT_THAT(with({{"Range", range}}), FieldsAre(416, 0, 0)) << range;
  }
  EXPECT_EQ(with({{"Range", "bytes=0-"}}, {0, R"("e")"}).status, 416);
}

TEST(Range, ThatIsMalformedOrSeveralGetsTheWholeFile) {
  for (const char* range :
       {"", "bytes=", "bytes=-", "bytes=5-2", "bytes=a-b", "bytes=+1-2", "pages=1-2", "bytes=0-1,5-6", "bytes=0-,"}) {
    EXPECT_THAT(with({{"Range", range}}), FieldsAre(200, 0, 1000)) << range;
  }
}

TEST(Range, NeverReachesOutsideTheFile) {
  constexpr std::string_view letters = "00112599--, ";
  std::mt19937 random{1};
  for (int round = 0; round < 5000; ++round) {
    std::string range = "bytes=";
    for (auto count = random() % 9; count > 0; --count) range += letters[random() % letters.size()];
    const std::uint64_t size = random() % 120;
    const Selection got = with({{"Range", range}}, {size});
    ASSERT_LE(got.offset + got.length, size) << range;
    ASSERT_TRUE(got.status != 206 || got.length > 0) << range;
  }
}

TEST(Range, AppliesOnlyIfTheClientsCopyIsCurrent) {
  const auto status = [](std::string validator) {
    return with({{"Range", "bytes=1-"}, {"If-Range", std::move(validator)}}).status;
  };
  EXPECT_EQ(status(R"("v1")"), 206);
  EXPECT_EQ(status(page_time), 206);
  EXPECT_EQ(status(R"("v0")"), 200);
  EXPECT_EQ(status(R"(W/"v1")"), 200);
  EXPECT_EQ(status(later), 200);
}

TEST(Conditional, AnUnchangedFileIsNotSentAgain) {
  EXPECT_THAT(with({{"If-None-Match", R"("v0", W/"v1")"}, {"Range", "bytes=1-"}}), FieldsAre(304, 0, 0));
  EXPECT_EQ(with({{"If-None-Match", "*"}}).status, 304);
  EXPECT_EQ(with({{"If-Modified-Since", page_time}}).status, 304);
}

TEST(Conditional, AChangedFileIsSentEvenIfItsTimeWentBack) {
  EXPECT_EQ(with({{"If-None-Match", R"("v0")"}, {"If-Modified-Since", page_time}}).status, 200);
  for (const std::string& time : {earlier, later, std::string{"soon"}})
    EXPECT_EQ(with({{"If-Modified-Since", time}}).status, 200);
}

TEST(Conditional, AFailedPreconditionComesFirst) {
  EXPECT_EQ(with({{"If-Match", R"(W/"v1")"}, {"If-None-Match", "*"}}).status, 412);
  EXPECT_EQ(with({{"If-Unmodified-Since", earlier}}).status, 412);
  EXPECT_EQ(with({{"If-Match", R"("v1")"}, {"If-Unmodified-Since", earlier}}).status, 200);
}

TEST(Conditional, TheHeadNamesTheRange) {
  EXPECT_EQ(find_header(head_for({206, 10, 5}, page).headers, "Content-Range"), "bytes 10-14/1000");
  EXPECT_EQ(find_header(head_for({416}, page).headers, "Content-Range"), "bytes */1000");
  EXPECT_EQ(find_header(head_for({304}, page).headers, "Last-Modified"), page_time);
}

TEST(Date, AllThreeFormsAreRead) {
  for (const char* text : {page_time.c_str(), "Sunday, 06-Nov-94 08:49:37 GMT", "Sun Nov  6 08:49:37 1994"}) {
    EXPECT_EQ(parse_date(text), page.modified) << text;
  }
  for (const char* text : {"", "Mon, 31 Feb 2025 00:00:00 GMT", "Sun, 06 Nov 1994 08:49:37 GMT+1"}) {
    EXPECT_EQ(parse_date(text), std::nullopt) << text;
  }
}

TEST(Date, AnyTimeCanBeWritten) {
  EXPECT_EQ(format_date(-5), "Thu, 01 Jan 1970 00:00:00 GMT");
  EXPECT_EQ(format_date(INT64_MAX), "Fri, 31 Dec 9999 23:59:59 GMT");
}

}  // namespace
}  // namespace pagewarm::http
