#include <gmock/gmock.h>

#include "tools/bench/catalogue.h"

namespace pagewarm::bench {
namespace {

using testing::HasSubstr;
using UrlsByChapter = std::vector<std::vector<std::string>>;

UrlsByChapter urls_in(std::string_view text) {
  UrlList list = UrlList::parse(text).value();
  const Catalogue::Place top = list.list("").value();
  UrlsByChapter chapters;
  for (const std::string& key : top.inside) {
    const Catalogue::Place place = list.list(key).value();
    chapters.emplace_back();
    for (const Page& page : place.pages) chapters.back().push_back(page.address);
  }
  return chapters;
}

std::string refusal_of(std::string_view text) {
  const Result<UrlList> list = UrlList::parse(text);
  return list ? "accepted" : list.error().message;
}

TEST(UrlList, ReadsTheSameHoweverItWasSaved) {
  const UrlsByChapter expected{{"http://a/1", "http://a/2"}, {"https://b/1"}};
  for (const char* text :
       {"http://a/1\nhttp://a/2\n\nhttps://b/1\n", "\xef\xbb\xbfhttp://a/1\r\nhttp://a/2\r\n\r\nhttps://b/1",
        "http://a/1\rhttp://a/2\r\rhttps://b/1\r",
        "\n# One\n  http://a/1\t\n# aside\nhttp://a/2\n \n\n\nhttps://b/1\n\n"}) {
    EXPECT_EQ(urls_in(text), expected) << text;
  }
}

TEST(UrlList, EncodesWhatABrowserWouldAndNothingTwice) {
  EXPECT_EQ(urls_in("HTTP://a/é 1%20b@2.jpg?k=v"), (UrlsByChapter{{"HTTP://a/%C3%A9%201%20b@2.jpg?k=v"}}));
}

TEST(UrlList, NamesWhatIsWrong) {
  EXPECT_THAT(refusal_of("http://a/1\n\n/mnt/nas/2.jpg"), HasSubstr("line 3 is not an http"));
  EXPECT_THAT(refusal_of("http://ana:secret@a/1"), AllOf(HasSubstr("--password-env"), Not(HasSubstr("secret"))));
  EXPECT_THAT(refusal_of("\n# nothing\n"), HasSubstr("no URL"));
  EXPECT_THAT(refusal_of("\xff\xfeh"), HasSubstr("UTF-16"));
  EXPECT_THAT(UrlList::read("/nonexistent/list").error().message, HasSubstr("/nonexistent/list: cannot open"));
  EXPECT_THAT(UrlList::read("/").error().message, HasSubstr("directory"));
  EXPECT_THAT(UrlList::read("/dev/zero").error().message, HasSubstr("over 64 MB"));
}

}  // namespace
}  // namespace pagewarm::bench
