#include "tools/cli/status/status_text.h"

#include <gmock/gmock.h>

namespace pagewarm::cli {
namespace {

using testing::HasSubstr;
using testing::Not;

TEST(StatusText, SaysSoUntilANeighbourHasBeenSeen) {
  api::Status status{.watch = {.on = true}};
  EXPECT_THAT(status_text(status), AllOf(HasSubstr("no other program has been seen"), HasSubstr("doctor --wait")));
  status.watch = {.on = true, .seen = 3, .last_seen = "A/1/003.jpg", .last_seen_s = 12};
  EXPECT_THAT(status_text(status), HasSubstr("3 reads seen, last A/1/003.jpg (12 s ago)"));
}

TEST(StatusText, NamesWhatIsWrongWithTheStorage) {
  const api::Status status{.roots = {{.folder = "/nas", .state = "missing", .problem = "is it mounted?"}},
                           .storage = {{.point = "/smb", .type = "cifs", .health = "stuck", .stuck = 2}}};
  EXPECT_THAT(status_text(status), AllOf(HasSubstr("/nas: missing"), HasSubstr("is it mounted?"),
                                         HasSubstr("/smb (cifs): not answering, 2 calls stuck")));
}

std::string deck_of(std::vector<api::PlaceStatus> places) {
  return deck_text({.read_ahead = {.deck_budget_bytes = 256 << 20}, .deck = std::move(places)}, {});
}

TEST(DeckText, SaysWhereEachPlaceIs) {
  const auto spot = [](const api::PlaceStatus& place) {
    const std::string text = deck_of({place});
    return text.substr(0, text.find(", not held"));
  };
  EXPECT_EQ(spot({.chapter = "A/1.cbz", .page = 44}), "A/1.cbz: page 44");
  EXPECT_EQ(spot({.chapter = "A/2", .page = 3, .exact = false}), "A/2: about page 3");
  EXPECT_EQ(spot({.chapter = "F.mkv", .page = 900, .percent = 51, .seconds = 3723}), "F.mkv: 1:02:03");
  EXPECT_EQ(spot({.chapter = "B.m4b", .page = 1, .percent = 0, .seconds = 75, .exact = false}), "B.m4b: about 1:15");
  EXPECT_EQ(spot({.chapter = "F.mkv", .page = 1, .percent = 0, .seconds = 0, .exact = false}), "F.mkv: the start");
  EXPECT_EQ(spot({.chapter = "D.pdf", .page = 7, .percent = 30}), "D.pdf: 30% in");
  // Until a film has been looked at, only a slice's number is known.
  EXPECT_EQ(spot({.chapter = "F.mkv", .page = 731}), "F.mkv");
  EXPECT_EQ(spot({.chapter = "F.mkv", .page = 1}), "F.mkv: the start");
}

TEST(DeckText, SaysWhoNamedAPlaceAndHowMuchOfItIsHeld) {
  EXPECT_THAT(deck_of({{.source = "read", .reason = "resume", .bytes = 2 << 20, .held = 2 << 20, .idle_s = 12}}),
              HasSubstr(", 2.0 MB held (read 12 s ago)\n"));
  EXPECT_THAT(deck_of({{.source = "jellyfin", .reason = "next", .viewer = "ana", .bytes = 4 << 20, .held = 1 << 20}}),
              HasSubstr(", 1.0 MB of 4.0 MB held (jellyfin: next up for ana)\n"));
  EXPECT_THAT(deck_of({{.source = "added", .idle_s = 3, .problem = "it cannot be found"}}),
              HasSubstr("ago)\n  it cannot be found\n"));
}

TEST(DeckText, NamesTheLimitThatLeftPlacesOut) {
  api::Status status{.read_ahead = {.deck_budget_bytes = 256 << 20,
                                    .deck_wanted_bytes = 300 << 20,
                                    .deck_left_out = 3,
                                    .descriptor_limit = 1024,
                                    .deck_descriptors = 20},
                     .left_out = {{.chapter = "A/1.cbz", .page = 2}}};
  EXPECT_THAT(deck_text(status, {}), AllOf(HasSubstr("3 places did not fit:\nA/1.cbz: page 2"), HasSubstr("and 2 more"),
                                           HasSubstr("About 300 MB would hold"), Not(HasSubstr("descriptors"))));
  status.read_ahead.deck_descriptors = api::deck_descriptors(1024);
  EXPECT_THAT(deck_text(status, {}), AllOf(HasSubstr("only 1,024 descriptors"), HasSubstr("--deck-mb")));
  status.read_ahead.deck_wanted_bytes = 200 << 20;
  EXPECT_THAT(deck_text(status, {}), AllOf(HasSubstr("only 1,024 descriptors"), Not(HasSubstr("--deck-mb"))));
}

TEST(StatusText, WhatOthersReadIsCountedAndNotDenied) {
  api::Status status{.read_ahead = {.deck_budget_bytes = 256 << 20}};
  EXPECT_THAT(status_text(status), HasSubstr("none"));
  EXPECT_THAT(deck_text(status, {}), HasSubstr("Nothing is on deck"));
  std::tie(status.hidden_readers, status.hidden_places) = std::pair(1, 2);
  EXPECT_THAT(status_text(status),
              AllOf(Not(HasSubstr("none")), HasSubstr("1 reader that only"), HasSubstr("2 places that only")));
  EXPECT_THAT(deck_text(status, {}), AllOf(Not(HasSubstr("Nothing")), HasSubstr("2 places that only")));
}

TEST(StatusText, SaysHowManyStartsWaitedAndThatTheDeckIsNotSaved) {
  const api::Status status{.read_ahead = {.deck_problem = "the disk is full"},
                           .totals = {.starts = 9, .starts_waited = 2}};
  EXPECT_THAT(status_text(status),
              AllOf(HasSubstr("9 starts on sleeping disks, of which 2 waited"), HasSubstr("the disk is full")));
}

TEST(StatusText, ANameCannotDriveTheTerminal) {
  const api::Status status{.readers = {{.chapter = "A\x1b[2J"}}, .watch = {.on = true, .last_seen = "\x1b]0;B"}};
  EXPECT_THAT(status_text(status), AllOf(HasSubstr("[2J"), Not(HasSubstr("\x1b"))));
}

}  // namespace
}  // namespace pagewarm::cli
