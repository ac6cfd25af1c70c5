#include "daemon/proxy/mask.h"

#include <gmock/gmock.h>

#include <random>

#include "base/escape.h"

namespace pagewarm::proxy {
namespace {

TEST(Mask, HidesKeysByTheirPlace) {
  EXPECT_EQ(mask_keys("/api/opds/mykey/series/4"), "/api/opds/{key}/series/4");
  EXPECT_EQ(mask_keys("/books/Kobo//short/v1/library/sync"), "/books/Kobo//{key}/v1/library/sync");
  EXPECT_EQ(mask_keys("/opds/a1b2c3/root"), "/opds/{key}/root");
  EXPECT_EQ(mask_keys("/login;jsessionid=ab/x?token=1"), "/login/x");
}

TEST(Mask, HidesKeysByTheirLooks) {
  EXPECT_EQ(mask_keys("/feed/3f2504e0-4f89-11d3-9a0c-0305e82c3301.xml"), "/feed/{key}.xml");
  EXPECT_EQ(mask_keys("/s/eyJhbGciOiJIUzI1NiJ9.eyJzdWIiOiIxMjM0NTY3In0/1"), "/s/{key}.{key}/1");
}

TEST(Mask, HidesRandomTokensOfEveryUsualAlphabet) {
  const std::string digits = "0123456789", lower = "abcdefghijklmnopqrstuvwxyz", upper = "ABCDEFGHIJKLMNOPQRSTUVWXYZ";
  std::mt19937 random{3};
  const std::vector<std::string> alphabets{digits + "abcdef", upper + "234567", digits + lower,
                                           digits + lower + upper + "-_"};
  for (const std::string& alphabet : alphabets) {
    for (int round = 0; round < 500; ++round) {
      std::string token(22 + random() % 40, ' ');
      for (char& c : token) c = alphabet[random() % alphabet.size()];
      ASSERT_EQ(mask_keys("/x/" + token), "/x/{key}") << token;
    }
  }
}

/// As `encodeURIComponent` does.
std::string as_one_segment(std::string_view text) {
  std::string segment;
  for (const char c : url_encoded(text)) segment += c == '/' ? "%2F" : c == '+' ? "%2B" : std::string(1, c);
  return segment;
}

TEST(Mask, HidesTheWholeOfAPercentEncodedBase64Token) {
  constexpr std::string_view alphabet = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
  std::mt19937 random{7};
  for (int round = 0; round < 5000; ++round) {
    std::string token((4 * (16 + random() % 33) + 2) / 3, ' ');
    for (char& c : token) c = alphabet[random() % alphabet.size()];
    if (round % 2 == 0) token.append((4 - token.size() % 4) % 4, '=');
    const std::string once = as_one_segment(token);
    ASSERT_EQ(mask_keys("/share/" + once + "/12"), "/share/{key}/12") << token;
    ASSERT_EQ(mask_keys("/s/" + as_one_segment(once) + ".jpg?w=1"), "/s/{key}.jpg") << token;
    ASSERT_EQ(mask_keys("/token/" + as_one_segment(token.substr(0, 8)) + "/v1"), "/token/{key}/v1") << token;
  }
}

TEST(Mask, KeepsTitlesThatArePercentEncodedWithTheirSlashes) {
  const std::vector<std::string> names{
      "Manga",       "OnePiece", "Fate",   "Zero",  "DC",  "Vol01", "v01c003", "2019",         "X-Men",      "20th",
      "Blue Period", "100% Fun", "50%Fat", "第1話", "C++", "7",     "Season2", "HunterHunter", "chapter_12", "001.jpg"};
  std::mt19937 random{7};
  for (int round = 0; round < 2000; ++round) {
    std::string file = names[random() % names.size()];
    for (auto more = random() % 5; more > 0; --more) file += "/" + names[random() % names.size()];
    ASSERT_EQ(mask_keys("/file/" + as_one_segment(file)), "/file/" + file);
    ASSERT_EQ(mask_keys("/file/" + url_encoded(file)), "/file/" + file);
  }
}

TEST(Mask, KeepsRoutesIdsAndNames) {
  for (const char* path :
       {"", "/", "/api/v1/books/0B79XX3NP97K9/pages/12", "/opds/v1.2/catalog", "/opds/search/",
        "/api/series/recently-updated-series", "/files/One Piece/Vol01_chapter_0012-003.jpg", "/漫画/\xFF.png"}) {
    EXPECT_EQ(mask_keys(path), path);
  }
}

}  // namespace
}  // namespace pagewarm::proxy
