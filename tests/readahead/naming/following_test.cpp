#include <gmock/gmock.h>

#include <algorithm>

#include "readahead/naming/chapter_order.h"
#include "readahead/naming/layout.h"
#include "tests/readahead/naming/in_order.h"

namespace pagewarm::naming {
namespace {

using testing::ElementsAre;

/// The chapters that someone reads after `start`, to the end of the folder.
NameList read_on_from(const std::string& start, const NameList& names) {
  const ChapterOrder order = order_chapters(views_of(names));
  const auto name_at = [&](std::size_t place) { return names.at(order.positions.at(place)); };
  std::size_t at = 0;
  while (name_at(at) != start) ++at;
  NameList read;
  while ((at = order.links[at].next) != Link::none) read.push_back(name_at(at));
  return read;
}

TEST(FollowingChapter, TakesEveryHalfPartAndExtra) {
  const NameList names{"Prologue",   "Ch 1",        "Ch 1.5",      "Ch 2a",    "Ch 2b",    "Ch 3",
                       "Ch 3 Extra", "Ch 4 Part 1", "Ch 4 Part 2", "Ch 5 (1)", "Ch 5 (2)", "Ch 6 - Ash",
                       "Ch 6 - Elm", "第7話 前編",  "第7話 後編",  "Epilogue"};
  EXPECT_EQ(read_on_from("Prologue", names), NameList(names.begin() + 1, names.end()));
}

TEST(FollowingChapter, PassesOverASecondCopy) {
  for (const char* copy : {"Ch 1.cbr", "Ch 1", "Ch 1 (1).cbz", "Ch 1 - Copy.cbz", "Chapter 01.cbz", "Ch 1 v2.cbz",
                           "Zed_Chapter 1 - Rain.cbz", "[Zed] Ch 1 [Digital].zip", "Reed Ch 1.cbz", "Vol.1 Ch.1"}) {
    const NameList names{"Ch 1.cbz", copy, "Ch 2.cbz"};
    EXPECT_THAT(read_on_from("Ch 1.cbz", names), ElementsAre("Ch 2.cbz")) << copy;
    EXPECT_THAT(read_on_from(copy, names), ElementsAre("Ch 2.cbz")) << copy;
  }
}

TEST(FollowingChapter, PassesOverAnotherGroupsTranslation) {
  EXPECT_THAT(read_on_from("Ash_Ch.1 - Lluvia", {"Ash_Ch.1 - Lluvia", "Zed_Ch.1 - Rain", "Zed_Ch.2 - Sun"}),
              ElementsAre("Zed_Ch.2 - Sun"));
}

TEST(FollowingChapter, PassesOverAnOmnibusOfChaptersThatAreThere) {
  for (const char* omnibus :
       {"Reed c001-003.cbz", "Reed c001-c003.cbz", "Reed Omnibus.cbz", "Reed Omnibus 1.cbz", "Reed Chapters 2-3.cbz",
        "Reed 1-3 (Omnibus).cbz", "Chapter 1-3.cbz", "Reed v01 (c001-003).cbz"}) {
    const NameList names{"Reed c001.cbz", "Reed c002.cbz", "Reed c003.cbz", "Reed c004.cbz", omnibus};
    EXPECT_THAT(read_on_from("Reed c001.cbz", names), ElementsAre("Reed c002.cbz", "Reed c003.cbz", "Reed c004.cbz"))
        << omnibus;
  }
}

TEST(FollowingChapter, GoesOnAfterAnOmnibusFromWhereItEnds) {
  EXPECT_THAT(read_on_from("Ch 1-3", {"Ch 1", "Ch 1-3", "Ch 2", "Ch 3", "Ch 4"}), ElementsAre("Ch 4"));
  EXPECT_THAT(read_on_from("v01-02", {"v01", "v01-02", "v02", "v03"}), ElementsAre("v03"));
}

TEST(FollowingChapter, TakesAnOmnibusOfChaptersThatAreNotThere) {
  EXPECT_THAT(read_on_from("Ch 1", {"Ch 1", "Ch 2-5", "Ch 3", "Ch 6"}), ElementsAre("Ch 2-5", "Ch 6"));
  EXPECT_THAT(read_on_from("Ch 1", {"Ch 1", "Ch 1-5", "Ch 6"}), ElementsAre("Ch 1-5", "Ch 6"));
}

TEST(FollowingChapter, DashesThatNumberPartsAreNoOmnibus) {
  EXPECT_THAT(read_on_from("1-1", {"1-1", "1-2", "1-3", "2-1"}), ElementsAre("1-2", "1-3", "2-1"));
  EXPECT_THAT(read_on_from("2023-01-05", {"2023-01-05", "2023-01-06", "2023-02-05"}),
              ElementsAre("2023-01-06", "2023-02-05"));
}

TEST(FollowingChapter, KeepsToVolumesOrToChaptersWhereBothAreThere) {
  const NameList names{"Vol.1", "Vol.1 Ch.1", "Vol.1 Ch.2", "Vol.2", "Vol.2 Ch.3", "Ch.4"};
  EXPECT_THAT(read_on_from("Vol.1 Ch.1", names), ElementsAre("Vol.1 Ch.2", "Vol.2 Ch.3", "Ch.4"));
  EXPECT_THAT(read_on_from("Vol.1", names), ElementsAre("Vol.2", "Ch.4"));
}

TEST(FollowingChapter, ARestartedNumberIsNoCopy) {
  EXPECT_THAT(read_on_from("v1c1", {"v1c1", "v2c1", "v3c1"}), ElementsAre("v2c1", "v3c1"));
  EXPECT_THAT(read_on_from("Ep 1", {"Ep 1", "S2 Ep 1"}), ElementsAre("S2 Ep 1"));
}

TEST(FollowingChapter, StopsBeforeTheVolumesOfAnotherSeries) {
  EXPECT_THAT(read_on_from("Alder v01", {"Alder v01", "Alder v02", "Birch v01", "Birch v02"}),
              ElementsAre("Alder v02"));
}

TEST(FollowingChapter, GoesThroughUnnumberedChaptersOnlyOfOneTitle) {
  const NameList names{"Reed - Ash.cbr", "Reed - Ash.cbz", "Reed - Elm", "Reed - Oak", "Sedge", "Teasel"};
  EXPECT_THAT(read_on_from("Reed - Ash.cbr", names), ElementsAre("Reed - Elm", "Reed - Oak"));
  EXPECT_THAT(read_on_from("Sedge", names), ElementsAre());
}

TEST(FollowingChapter, KeepsToOneTitleWhereOthersLieBetweenItsNumbers) {
  const NameList names{"Alder 001", "Alder 002", "Birch 005", "Birch 006", "Alder 009", "Alder Annual 1"};
  EXPECT_THAT(read_on_from("Alder 001", names), ElementsAre("Alder 002", "Alder 009", "Alder Annual 1"));
  EXPECT_THAT(read_on_from("Birch 005", names), ElementsAre("Birch 006"));
}

TEST(FollowingChapter, IsFoundPastThousandsOfCopies) {
  NameList names{"Ch 2"};
  for (int copy = 5000; copy < 9999; ++copy) names.push_back("Ch 1 [group " + std::to_string(copy) + "]");
  EXPECT_THAT(read_on_from("Ch 1 [group 5000]", names), ElementsAre("Ch 2"));
}

TEST(VolumeName, IsAVolumeOrSeasonWithoutAChapter) {
  for (const char* name :
       {"Vol. 2", "v02", "Volume Two", "Book IV", "Tome 3 - Le Phare", "第3巻", "第三卷", "上巻", "3권", "Том 4",
        "2. Cilt", "Reed v01 (2021)", "Season 2", "S02", "Part 3", "Vol. 1 (Ch. 1-9)"}) {
    EXPECT_TRUE(is_volume_name(name)) << name;
  }
  for (const char* name : {"", "Volcano 2", "Volume", "V for Victory", "Vol.1 Ch.2", "Chapter 3", "12", "Area 51",
                           "Reed Part 4", "The Book of 7 Days", "Reed (2016)", "Tom and Tim", "Band (2019)", "第3話"}) {
    EXPECT_FALSE(is_volume_name(name)) << name;
  }
}

}  // namespace
}  // namespace pagewarm::naming
