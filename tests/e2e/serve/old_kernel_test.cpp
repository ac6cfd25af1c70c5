#include <gmock/gmock.h>
#include <sys/syscall.h>

#include <future>

#include "tests/support/json.h"
#include "tests/support/old_kernel.h"
#include "tests/support/skip.h"
#include "tests/support/slow_nas.h"

namespace pagewarm::support {
namespace {

void serves_and_warms_without_newer_calls(SlowNas& nas, std::uint32_t code) {
  ASSERT_TRUE(refuse_calls({SYS_openat2, SYS_io_setup, SYS_statx, cachestat_call}, code));
  const Daemon daemon({.library = nas.path(), .flags = {"--trace", "--probe-seconds", "0"}});
  EXPECT_EQ(daemon.get("/files/out.jpg").status, 404);
  EXPECT_EQ(daemon.get("/files/in.jpg").body, read_file(nas.source() / "A/1/001.jpg"));

  daemon.post("/api/ahead", R"({"path": "A/1"})");
  await_event(daemon, "ahead", {{"tag", "A/2"}});
  EXPECT_TRUE(nas.fully_read("A/2"));
  // Its reads now raise inotify events, and it must still know them for its own.
  EXPECT_EQ(json_of(daemon.get("/api/status"))["watch"]["seen"], 0);
}

TEST(OldKernel, MissingOrForbiddenCallsChangeNothingThatAReaderSees) {
  NEEDS_FUSE();
  for (const int code : {ENOSYS, EPERM}) {
    const Scratch outside;
    SlowNas nas;
    make_library(nas.source(), {.chapters = 3});
    write_file(outside / "secret.jpg", "secret");
    std::filesystem::create_symlink(outside / "secret.jpg", nas.source() / "out.jpg");
    std::filesystem::create_symlink("A/1/001.jpg", nas.source() / "in.jpg");
    std::async(std::launch::async, serves_and_warms_without_newer_calls, std::ref(nas), code).get();
  }
}

}  // namespace
}  // namespace pagewarm::support
