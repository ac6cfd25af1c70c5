#include "trace/submission.h"

#include <gmock/gmock.h>

#include "base/time.h"

namespace pagewarm::trace {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

class Submission : public testing::Test {
 protected:
  Submission() {
    tracer_.set_on(true);
    std::ignore = tracer_.take();
  }

  std::vector<std::string> lines_for(const std::string& json) {
    receipt_ = submit(tracer_, json, sender_);
    return tracer_.take_lines();
  }

  Tracer tracer_{{.now = [] { return WallTime(90s); }}};
  Sender sender_{.allowance = 100};
  Result<Receipt> receipt_;
};

TEST_F(Submission, TheDaemonSetsTimeKindAndUser) {
  const std::string forged = R"([{"e":"view","wait":4.5,"preloaded":true,"t":1,"k":"req","user":"ben","src":"x"}])";
  EXPECT_THAT(lines_for(forged), ElementsAre(R"({"t":90000,"k":"client","e":"view","wait":4.5,"preloaded":true})"));
  sender_.user = "ana";
  EXPECT_THAT(lines_for(forged), ElementsAre(HasSubstr(R"("preloaded":true,"user":"ana"})")));
}

TEST_F(Submission, UnknownAndMistypedFieldsAreLeftOutNotMadeUp) {
  EXPECT_THAT(lines_for(R"([{"e":"res","path":"/a","total":9,"ttfb":"3","queue":-1,"size":1.5,"cached":1,"dns":null,
                             "connect":1e200,"cookie":"s"}])"),
              ElementsAre(R"({"t":90000,"k":"client","e":"res","path":"/a","total":9})"));
}

TEST_F(Submission, UnusableEventsAreSkippedAndTheRestKept) {
  EXPECT_THAT(
      lines_for(R"([{"e":"stall","wait":"long"},7,{"e":"req"},{"k":"scan","src":"a","ms":1},{"e":"stall","wait":1}])"),
      ElementsAre(HasSubstr("stall")));
  EXPECT_EQ(receipt_->skipped, 4U);
  EXPECT_EQ(receipt_->first_problem, "event 0 has no usable wait");
}

TEST_F(Submission, AServiceNamesItselfAndSendsOnlyItsFourKinds) {
  sender_.kind = Sender::Kind::service;
  EXPECT_THAT(lines_for(R"([{"k":"scan","ms":1},{"k":"drop","src":"shelf"},{"k":"client","e":"hello","src":"shelf"},
                            {"k":"scan","src":"shelf","mode":"full","ms":8,"changed":2}])"),
              ElementsAre(R"({"t":90000,"k":"scan","mode":"full","ms":8,"changed":2,"src":"shelf"})"));
  EXPECT_THAT(receipt_->first_problem, HasSubstr("needs src"));
}

TEST_F(Submission, AnEventMayHaveEndedUpToAMinuteAgo) {
  EXPECT_THAT(lines_for(R"([{"e":"hello","ago":1500},{"e":"hello","ago":1e9},{"e":"hello","ago":-5}])"),
              ElementsAre(HasSubstr(":88500,"), HasSubstr(":30000,"), HasSubstr(":90000,")));
}

TEST_F(Submission, AddressesLoseTheirSecretsButNotATitlesQuestionMark) {
  sender_.kind = Sender::Kind::service;
  for (const auto& [given, kept] : std::map<std::string, std::string>{{"/a.jpg?apiKey=k/1.2", "/a.jpg"},
                                                                      {"/page?secret", "/page"},
                                                                      {"/Why?/1.jpg?token=k", "/Why?/1.jpg"},
                                                                      {"/Why?.jpg", "/Why?.jpg"},
                                                                      {"https://me:pw@host/a@b", "https://host/a@b"}}) {
    EXPECT_THAT(lines_for(R"([{"k":"scraper","src":"s","ms":1,"endpoint":")" + given + "\"}]"),
                ElementsAre(HasSubstr(R"("endpoint":")" + kept + "\",")));
  }
}

TEST_F(Submission, PathsAreMaskedAndLongTextIsCut) {
  sender_.mask = [](Text) { return std::string("/masked"); };
  const auto lines =
      lines_for(R"([{"e":"res","path":"/key"},{"e":"hello","browser":")" + std::string(9000, 'x') + "\"}]");
  EXPECT_THAT(lines, ElementsAre(HasSubstr(R"("path":"/masked")"), testing::SizeIs(testing::Lt(300U))));
}

TEST_F(Submission, StopsAtTheAllowance) {
  sender_.allowance = 1;
  EXPECT_EQ(lines_for(R"([{"e":"hello"},{"e":"hello"},{"e":"hello"}])").size(), 1U);
  EXPECT_EQ(receipt_->past_allowance, 2U);
}

TEST_F(Submission, AnythingButAnArrayIsRefused) {
  for (const char* json : {"", "{}", "[{\"e\":\"hello\"}", "null", "[\"\xFF\"]"}) {
    EXPECT_THAT(lines_for(json), IsEmpty());
    ASSERT_FALSE(receipt_) << json;
    EXPECT_THAT(receipt_.error().message, HasSubstr("array of events"));
  }
  EXPECT_EQ(lines_for("\xEF\xBB\xBF [{\"e\":\"hello\"}]\r\n").size(), 1U);
}

TEST_F(Submission, NestingHasALimit) {
  const auto nested = [](std::size_t depth) { return std::string(depth, '[') + std::string(depth, ']'); };
  EXPECT_TRUE(submit(tracer_, nested(32), sender_));
  for (const std::size_t depth : {33, 100'000}) {
    const Result<Receipt> receipt = submit(tracer_, nested(depth), sender_);
    ASSERT_FALSE(receipt);
    EXPECT_THAT(receipt.error().message, HasSubstr("limit of 32"));
  }
}

}  // namespace
}  // namespace pagewarm::trace
