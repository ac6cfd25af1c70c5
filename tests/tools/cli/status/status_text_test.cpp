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

TEST(StatusText, ANameCannotDriveTheTerminal) {
  const api::Status status{.readers = {{.chapter = "A\x1b[2J"}}, .watch = {.on = true, .last_seen = "\x1b]0;B"}};
  EXPECT_THAT(status_text(status), AllOf(HasSubstr("[2J"), Not(HasSubstr("\x1b"))));
}

}  // namespace
}  // namespace pagewarm::cli
