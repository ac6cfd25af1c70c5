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

TEST(Privacy, ANewUserDoesNotSeeTheDeckOrTheLastHourOfARemovedOneOfThatName) {
  const Scratch scratch;
  const std::string users = scratch / "users";
  const auto user = [&](const char* action, const char* name) {
    ASSERT_EQ(run({program("pagewarm"), "user", action, name, "--users", users}, {.input = "a secret\n"}).status, 0);
  };
  const std::array names{"owner", "guest", "visitor"};
  for (const char* name : names) user("add", name);
  const DaemonOptions options{.library = make_library(scratch / "library", {.series = 3}),
                              .flags = {"--users", users},
                              .data = scratch / "data"};
  std::optional<Daemon> daemon(options);
  for (char series = 'A'; const char* name : names) {
    const Launch signed_in{.variables = {{"WORD", "a secret"}}};
    ASSERT_EQ(run({program("pagewarm"), "deck", "add", std::string{series++}, "--url", daemon->url(), "--user", name,
                   "--password-env", "WORD"},
                  signed_in)
                  .status,
              0);
  }
  const auto seen_by = [&](const char* name) {
    return daemon->get("/api/status", {basic_auth(name, "a secret")}).body;
  };
  ASSERT_THAT(seen_by("guest"), HasSubstr("B/1"));
  const auto as_guest = [&](const std::string& target) {
    return daemon->get(target, {basic_auth("guest", "a secret")});
  };
  const auto comes_to_recall_reading = [&](const std::string& page) {
    return as_guest("/files/" + page).status == 200 &&
           eventually([&] { return testing::Value(as_guest("/api/recent").body, HasSubstr(page)); });
  };
  ASSERT_TRUE(comes_to_recall_reading("B/1/001.jpg"));

  for (const char* action : {"remove", "add"}) user(action, "guest");
  EXPECT_TRUE(
      eventually([&] { return testing::Value(seen_by("guest"), AllOf(HasSubstr("deck"), Not(HasSubstr("B/1")))); }));
  EXPECT_TRUE(comes_to_recall_reading("A/1/001.jpg"));
  EXPECT_THAT(as_guest("/api/recent").body, Not(HasSubstr("B/1")));
  ASSERT_EQ(daemon->stop(), 0);
  for (const char* action : {"remove", "add"}) user(action, "visitor");
  daemon.emplace(options);
  EXPECT_TRUE(eventually([&] { return testing::Value(seen_by("owner"), HasSubstr("A/1")); }));
  EXPECT_THAT(seen_by("visitor"), AllOf(HasSubstr("deck"), Not(HasSubstr("C/1"))));
}

}  // namespace
}  // namespace pagewarm::support
