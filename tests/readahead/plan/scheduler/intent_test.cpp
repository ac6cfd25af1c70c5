#include "readahead/plan/intent.h"

#include <gtest/gtest.h>

namespace pagewarm::plan {
namespace {

constexpr TimePoint start = TimePoint() + 1h;

TEST(Intent, ASecondPageMakesAReader) {
  Intent client;
  client.asked_for("A/1", "1.jpg", false, start);
  EXPECT_EQ(client.reach(start), Reach::glance);
  client.asked_for("A/1", "2.jpg", false, start);
  EXPECT_EQ(client.reach(start), Reach::onward);
}

TEST(Intent, SoDoesLookingAtOnePageButNotWaitingForIt) {
  Intent client;
  client.asked_for("A/1", "1.jpg", false, start);
  EXPECT_EQ(client.reach(start + 8s), Reach::glance);
  client.received(start + 8s);
  EXPECT_EQ(client.reach(start + 9s), Reach::onward);
}

TEST(Intent, AGridOfCoversEarnsNothingEvenAfterwards) {
  Intent client;
  for (const char* chapter : {"A/1", "A/2", "A/3", "A/4"}) {
    client.asked_for(chapter, "1.jpg", true, start);
    client.received(start);
  }
  EXPECT_EQ(client.reach(start + 1min), Reach::none);
}

TEST(Intent, PickingAChapterFromTheGridCountsAgain) {
  Intent client;
  for (const char* chapter : {"A/1", "B/1", "C/1"}) client.asked_for(chapter, "1.jpg", false, start);
  client.received(start);
  client.asked_for("B/1", "1.jpg", false, start + 5s);
  EXPECT_EQ(client.reach(start + 5s), Reach::glance);
}

TEST(Intent, ReadingOnIntoTheNextChapterKeepsTheReach) {
  Intent client;
  client.asked_for("A/1", "8.jpg", false, start);
  client.asked_for("A/1", "9.jpg", false, start);
  client.asked_for("A/2", "1.jpg", true, start);
  EXPECT_EQ(client.reach(start), Reach::onward);
}

}  // namespace
}  // namespace pagewarm::plan
