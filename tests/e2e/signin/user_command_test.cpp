#include <gmock/gmock.h>

#include "tests/support/daemon.h"

namespace pagewarm::support {
namespace {

using testing::HasSubstr;
using testing::Not;

class UserCommand : public testing::Test {
 protected:
  Outcome user(const std::string& verb, const std::string& name, const std::string& input = "") {
    return run({program("pagewarm"), "user", verb, name, "--users", users}, {.input = input});
  }

  Scratch folder;
  const std::string users = folder / "users";
};

TEST_F(UserCommand, ChangesWhoCanReadFromARunningDaemon) {
  ASSERT_EQ(user("add", "ana", "first secret\r\n").status, 0);
  Daemon daemon{{.library = make_library(folder / "library"), .flags = {"--users", users, "--trace"}}};
  const auto status = [&](std::string_view name, std::string_view password) {
    return daemon.get("/files/A/1/001.jpg", {basic_auth(name, password)}).status;
  };
  EXPECT_EQ(status("ana", "first secret"), 200);
  for (const char* route : {"/files/A/1/001.jpg", "/api/list/", "/api/status", "/metrics", "/perf", "/"}) {
    EXPECT_EQ(daemon.get(route).status, 401) << route;
  }
  EXPECT_EQ(daemon.get("/signin").status, 200);
  EXPECT_EQ(daemon.command({"status"}).status, 0);

  const Launch from_variables{.variables = {{"USERS_FILE", users}, {"WORD", "second secret"}}};
  ASSERT_EQ(run({program("pagewarm"), "user", "add", "ben", "--password-env", "WORD"}, from_variables).status, 0);
  EXPECT_TRUE(eventually([&] { return status("ben", "second secret") == 200; }));
  ASSERT_EQ(user("remove", "ana").status, 0);
  EXPECT_TRUE(eventually([&] { return status("ana", "first secret") == 401; }));

  ASSERT_EQ(daemon.stop(), 0);
  EXPECT_THAT(daemon.trace_lines("req"), testing::Contains(HasSubstr(R"("user":"ben")")));
  EXPECT_THAT(daemon.trace_lines(), testing::Each(Not(HasSubstr("secret"))));
  EXPECT_THAT(daemon.log(), Not(HasSubstr("secret")));
}

TEST_F(UserCommand, EditsTheFileInPlace) {
  write_file(folder / "original", "# family\nana:$apr1$old\n");
  std::filesystem::create_hard_link(folder / "original", users);
  EXPECT_THAT(user("add", "ana", "secret").out, HasSubstr("changed the password"));
  EXPECT_THAT(read_file(folder / "original"), testing::StartsWith("# family\nana:$2y$10$"));
}

TEST_F(UserCommand, AsksTwiceAtATerminalWithoutShowingThePassword) {
  Process command{{program("pagewarm"), "user", "add", "ana", "--users", users}, {.terminal = true}};
  for (const char* prompt : {"Password for ana: ", "Once more: "}) {
    ASSERT_TRUE(eventually([&] { return command.out().ends_with(prompt); }));
    command.type("hunter2\n");
  }
  EXPECT_EQ(command.wait(), 0);
  EXPECT_THAT(command.out(), testing::AllOf(HasSubstr("added ana"), Not(HasSubstr("hunter2"))));
}

TEST_F(UserCommand, RefusesWhatCouldNotWorkAndChangesNothing) {
  EXPECT_EQ(user("add", "a:b", "secret").status, 2);
  EXPECT_THAT(user("add", "ana").err, HasSubstr("empty"));
  EXPECT_THAT(user("add", "ana", std::string(73, 'x')).err, HasSubstr("72 bytes"));
  EXPECT_EQ(user("remove", "ana").status, 1);
  EXPECT_THAT(run({program("pagewarm"), "user", "add", "ana"}).err, HasSubstr("--users"));
  EXPECT_FALSE(std::filesystem::exists(users));
}

}  // namespace
}  // namespace pagewarm::support
