#include "daemon/signin/sessions.h"

#include <gmock/gmock.h>

namespace pagewarm::signin {
namespace {

TEST(Sessions, StoredInFormatOneStillOpen) {
  const auto sessions = Sessions::parse(
      "pagewarm sessions 1\n"
      "a torn line\n"
      "0dd2a611e85dd38628ee796a5e25daabb1fe9485cafd5f3a15a47058bf5e607f "
      "227a57db2234099facdaeb6c3612fa1dd5e89ca233dcc09df705e06fffc72f4a 2000 Ben%20K\n");
  const Sessions::Session* session = sessions->find("token", 1999);
  ASSERT_NE(session, nullptr);
  EXPECT_EQ(session->user, "Ben K");
  EXPECT_TRUE(session->belongs_to("hash"));
  EXPECT_FALSE(session->belongs_to("another hash"));
  EXPECT_EQ(sessions->find("token", 2000), nullptr);
}

TEST(Sessions, AreStoredWithoutTheirTokens) {
  Sessions sessions;
  const std::string token = sessions.open("Ben K", "hash", 0);
  EXPECT_THAT(sessions.text(), testing::Not(testing::HasSubstr(token)));
  EXPECT_NE(Sessions::parse(sessions.text())->find(token, 1), nullptr);
}

TEST(Sessions, OfOneUserAreLimitedWithoutCostToAnother) {
  Sessions sessions;
  const std::string bens = sessions.open("ben", "hash", 0);
  std::vector<std::string> anas;
  while (anas.size() <= Sessions::max_per_user) anas.push_back(sessions.open("ana", "hash", std::ssize(anas)));
  EXPECT_EQ(sessions.find(anas[0], 99), nullptr);
  EXPECT_NE(sessions.find(anas[1], 99), nullptr);
  EXPECT_NE(sessions.find(bens, 99), nullptr);
}

}  // namespace
}  // namespace pagewarm::signin
