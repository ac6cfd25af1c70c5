#include "daemon/watch/changes.h"

#include <gmock/gmock.h>

#include "tests/support/fake_storage.h"

namespace pagewarm::watch {
namespace {

using support::path_of;
using testing::ElementsAre;
using Kind = Change::Kind;

class Renames : public testing::Test {
 protected:
  static Change change(Kind kind, const char* path, const char* from = "") {
    return {kind, path_of(path), false, path_of(from)};
  }
  void leaves(const char* path, std::uint32_t cookie) {
    changes.add_departure(change(Kind::deleted, path), cookie, now);
  }
  void comes(const char* path, std::uint32_t cookie) { changes.add_arrival(change(Kind::arrived, path), cookie, now); }

  const TimePoint now;
  std::vector<Change> seen;
  Changes changes{[this](const Change& each) { seen.push_back(each); }};
};

TEST_F(Renames, ArePairedThoughOthersComeBetween) {
  leaves("A/1.cbz", 7);
  leaves("B/1.cbz", 8);
  comes("C/1.cbz", 0);
  comes("A/01.cbz", 7);
  comes("B/01.cbz", 8);
  EXPECT_THAT(seen, ElementsAre(change(Kind::arrived, "C/1.cbz"), change(Kind::renamed, "A/01.cbz", "A/1.cbz"),
                                change(Kind::renamed, "B/01.cbz", "B/1.cbz")));
  EXPECT_FALSE(changes.expire(now));
}

TEST_F(Renames, AHalfAloneIsAnArrivalOrLaterADeletion) {
  leaves("A/1.cbz", 7);
  comes("A/2.cbz", 8);
  leaves("A/3.cbz", 0);
  EXPECT_TRUE(changes.expire(now));
  EXPECT_FALSE(changes.expire(now + Changes::pairing_time));
  EXPECT_THAT(seen, ElementsAre(change(Kind::arrived, "A/2.cbz"), change(Kind::deleted, "A/3.cbz"),
                                change(Kind::deleted, "A/1.cbz")));
}

TEST_F(Renames, AFileThatIsMovedOutAndReplacedEndsAsThere) {
  leaves("A/1.cbz", 7);
  comes("A/1.cbz", 8);
  EXPECT_THAT(seen, ElementsAre(change(Kind::deleted, "A/1.cbz"), change(Kind::arrived, "A/1.cbz")));
}

TEST_F(Renames, OneThatAUnionMakesOnEachBranchIsToldOnce) {
  for (const std::uint32_t cookie : {7, 8, 9}) {
    leaves("A/1.cbz", cookie);
    comes("A/01.cbz", cookie);
  }
  EXPECT_THAT(seen, ElementsAre(change(Kind::renamed, "A/01.cbz", "A/1.cbz")));
}

}  // namespace
}  // namespace pagewarm::watch
