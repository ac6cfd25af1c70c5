#include "daemon/api/users.h"

#include <gmock/gmock.h>

namespace pagewarm::api {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;
using testing::Pair;

TEST(UsersFile, IsReadAsPeopleSaveIt) {
  const auto users = parse_users(
      "\xEF\xBB\xBF"
      "ana:$6$a\r\n\r\n  # family\r\n Ben K : $5$b \t\nçelik:$y$c:a comment");
  EXPECT_THAT(users->hashes, ElementsAre(Pair("Ben K", "$5$b"), Pair("ana", "$6$a"), Pair("çelik", "$y$c")));
  EXPECT_THAT(users->problems, ElementsAre());
}

TEST(UsersFile, ExplainsEachUnusableLineWithoutQuotingItsSecret) {
  const auto users =
      parse_users("a:$apr1$x$y\nb:hunter2\nhunter2\nc:$2y$10$short\nd:$6$1\nd:$6$2\ne:\nf:$$2y$$10$$x\n");
  EXPECT_THAT(users->hashes, ElementsAre(Pair("d", "$6$1")));
  EXPECT_THAT(users->problems, ElementsAre(AllOf(HasSubstr("line 1"), HasSubstr("$apr1$"), HasSubstr("htpasswd -B")),
                                           HasSubstr("line 2"), HasSubstr("NAME:HASH"), HasSubstr("wrong length"),
                                           HasSubstr("named again"), HasSubstr("line 7"), HasSubstr("doubled")));
  EXPECT_THAT(users->problems, testing::Each(Not(HasSubstr("hunter2"))));
}

TEST(UsersFile, InUtf16IsRefusedByName) {
  EXPECT_THAT(parse_users({"\xFF\xFE"
                           "a\0:\0",
                           6})
                  .error()
                  .message,
              HasSubstr("UTF-16"));
}

TEST(UsersFile, KeepsItsOtherLinesWhenEdited) {
  const std::string text = "# family\r\nana:old\r\nanabel:x\r\nana:older\r\nben:y";
  EXPECT_EQ(with_user(text, "ana", "new"), "# family\r\nana:new\r\nanabel:x\r\nben:y\r\n");
  EXPECT_EQ(with_user("ben:y", "cy", "z"), "ben:y\ncy:z\n");
  EXPECT_EQ(without_user(text, "ana", "today"), "# family\r\n# removed ana: today\r\nanabel:x\r\nben:y\r\n");
}

TEST(UsersFile, RemembersTheLastRemovalOfAName) {
  std::string text = with_user(without_user("Ben K:$6$a\n", "Ben K", "09:00"), "Ben K", "$6$b");
  EXPECT_THAT(parse_users(text)->removals, ElementsAre(Pair("Ben K", "09:00")));
  EXPECT_EQ(without_user(text, "Ben K", "10:00"), "# removed Ben K: 10:00\n");
}

TEST(UsersFile, TakesOnlyNamesThatItCanReadBack) {
  for (const char* name : {"ana", "Ben K", "çelik", "<b>"}) EXPECT_TRUE(check_user_name(name)) << name;
  for (const char* name : {"", "a:b", "a\nb", "#a", " a", "a ", "\xFF"}) EXPECT_FALSE(check_user_name(name)) << name;
}

}  // namespace
}  // namespace pagewarm::api
