#include "tests/support/slow_nas.h"

#include <fcntl.h>
#include <gmock/gmock.h>

#include <future>

#include "tests/support/process.h"
#include "tests/support/skip.h"

namespace pagewarm::support {
namespace {

using testing::HasSubstr;
using testing::Not;

/// The errno of reading a file's first byte, or 0.
int read_error(const Descriptor& file) {
  char byte = 0;
  return pread(file.get(), &byte, 1, 0) == 1 ? 0 : errno;
}

Descriptor open_page(const SlowNas& nas) { return Descriptor(open((nas.path() / "A/1/001.jpg").c_str(), O_RDONLY)); }

TEST(SlowNas, ServesItsSourceAndLogsWhatWasRead) {
  NEEDS_FUSE();
  SlowNas nas;
  make_library(nas.source(), {.pages = 2, .page_size = 300'000});
  EXPECT_EQ(read_file(nas.path() / "A/1/001.jpg"), read_file(nas.source() / "A/1/001.jpg"));
  EXPECT_TRUE(nas.fully_read("A/1/001.jpg"));
  EXPECT_FALSE(nas.fully_read("A/1"));
  EXPECT_GE(nas.bytes_read("A"), 300'000);
  EXPECT_EQ(nas.bytes_read("A/2"), 0);
  nas.forget_operations();
  EXPECT_EQ(nas.bytes_read(), 0);
}

TEST(SlowNas, FailsReadsUntilMended) {
  NEEDS_FUSE();
  SlowNas nas({.read_errors = true});
  make_library(nas.source());
  EXPECT_EQ(read_error(open_page(nas)), EIO);
  nas.set({});
  EXPECT_EQ(read_error(open_page(nas)), 0);
}

TEST(SlowNas, AStaleFileStaysStaleUntilOpenedAgain) {
  NEEDS_FUSE();
  SlowNas nas;
  make_library(nas.source());
  const Descriptor before = open_page(nas);
  nas.set({.stale = true});
  nas.set({});
  EXPECT_EQ(read_error(before), ESTALE);
  EXPECT_EQ(read_error(open_page(nas)), 0);
}

TEST(SlowNas, UnmountingFreesAReaderThatHangs) {
  NEEDS_FUSE();
  SlowNas nas({.hang_reads = true});
  make_library(nas.source());
  auto reader = std::async(std::launch::async, [&] { return read_error(open_page(nas)); });
  ASSERT_TRUE(eventually([&] { return !nas.operations("read").empty(); }));
  nas.unmount();
  EXPECT_NE(reader.get(), 0);
  EXPECT_THAT(read_file("/proc/self/mounts"), Not(HasSubstr(nas.path())));
  nas.mount();
  EXPECT_EQ(read_error(open_page(nas)), 0);
}

TEST(Process, CapturesStreamsAndStatus) {
  const Outcome outcome = run({"sh", "-c", "cat; echo $WORD >&2; exit 3"}, {{{"WORD", "two"}}, "one"});
  EXPECT_EQ(outcome.out, "one");
  EXPECT_EQ(outcome.err, "two\n");
  EXPECT_EQ(outcome.status, 3);
}

TEST(Process, OffersATerminal) { EXPECT_EQ(run({"stty", "size"}, {.terminal = true}).out, "30 100\r\n"); }

}  // namespace
}  // namespace pagewarm::support
