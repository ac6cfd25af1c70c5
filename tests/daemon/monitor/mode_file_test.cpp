#include "daemon/monitor/mode_file.h"

#include <gmock/gmock.h>

#include "tests/support/scratch.h"

namespace pagewarm::monitor {
namespace {

api::Mode mode_in(std::string_view text) {
  const support::Scratch data;
  support::write_file(data / "profiler-mode", text);
  return read_mode_file(data.path());
}

TEST(ModeFile, KeepsItsFirstFormat) {
  const support::Scratch data;
  EXPECT_EQ(read_mode_file(data.path()), api::Mode::signpost);
  ASSERT_TRUE(write_mode_file(data.path(), api::Mode::full));
  EXPECT_EQ(support::read_file(data / "profiler-mode"), "full\n");
  EXPECT_EQ(mode_in("full\n"), api::Mode::full);
}

TEST(ModeFile, ReadsAsAnEditorOrALaterVersionLeavesIt) {
  EXPECT_EQ(mode_in("\xEF\xBB\xBF\r\n Off \r\nsomething=new\r\n"), api::Mode::off);
  EXPECT_EQ(mode_in("full"), api::Mode::full);
  EXPECT_EQ(mode_in(""), api::Mode::signpost);
  EXPECT_EQ(mode_in("loud"), api::Mode::signpost);
}

TEST(ModeFile, SaysWhyItCannotBeWritten) {
  const support::Scratch scratch;
  const Result<> written = write_mode_file(scratch / "gone", api::Mode::off);
  ASSERT_FALSE(written);
  EXPECT_THAT(written.error().message, testing::HasSubstr("gone/profiler-mode"));
}

}  // namespace
}  // namespace pagewarm::monitor
