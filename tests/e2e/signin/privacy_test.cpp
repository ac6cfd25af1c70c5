#include <gmock/gmock.h>

#include "tests/support/daemon.h"

namespace pagewarm::support {
namespace {

using testing::HasSubstr;
using testing::Not;

TEST(Privacy, TheStatusNamesOnlyWhatThatUserRead) {
  const Scratch scratch;
  const auto library = make_library(scratch / "library", {.series = 3});
  const std::string users = scratch / "users";
  for (const char* name : {"owner", "guest"}) {
    ASSERT_EQ(run({program("pagewarm"), "user", "add", name, "--users", users}, {.input = "a secret\n"}).status, 0);
  }
  const Daemon daemon({.library = library, .flags = {"--users", users}});
  const auto as = [&](const char* user, const char* target) {
    return daemon.get(target, {basic_auth(user, "a secret")}).body;
  };

  ASSERT_TRUE(eventually([&] {
    as("owner", "/files/A/1/001.jpg");
    as("guest", "/files/B/1/001.jpg");
    std::ignore = read_file(library / "C/1/001.jpg");
    const std::string all = daemon.command({"status", "--json"}).out;
    return testing::Value(all, AllOf(HasSubstr("A/1"), HasSubstr("B/1"), HasSubstr("C/1")));
  }));
  EXPECT_THAT(as("owner", "/api/status"), AllOf(HasSubstr("A/1"), Not(HasSubstr("B/1")), HasSubstr("C/1")));
  EXPECT_THAT(as("guest", "/api/status"), AllOf(Not(HasSubstr("A/1")), HasSubstr("B/1"), Not(HasSubstr("C/1"))));
}

}  // namespace
}  // namespace pagewarm::support
