#include "readahead/storage/own_calls.h"

#include <gtest/gtest.h>

namespace pagewarm::storage {
namespace {

TEST(OwnCalls, KnowsACallByItsLocationItsKindAndWhenItEnded) {
  using Call = OwnCalls::Call;
  const std::string_view page = "/library/A/1/1.jpg";
  const TimePoint before = Clock::now(), later = before + 1h;
  OwnCalls calls;
  {
    const OwnCalls::Scope opening(calls, page, Call::open);
    EXPECT_TRUE(calls.made(page, Call::open, later));
  }
  EXPECT_TRUE(calls.made(page, Call::open, before));
  EXPECT_FALSE(calls.made(page, Call::open, later));
  EXPECT_FALSE(calls.made(page, Call::read, TimePoint{}));
  EXPECT_FALSE(calls.made("/library/A/1/2.jpg", Call::open, before));
}

}  // namespace
}  // namespace pagewarm::storage
