#include "tools/cli/user.h"

#include "tools/cli/user/edit.h"

namespace pagewarm::cli {
namespace {

void add_user_options(CLI::App& command, UserOptions& options) {
  command.add_option("name", options.name, "The name to sign in with")->type_name("NAME")->required();
  command.add_option("--users", options.file, "The daemon's users file")->type_name("FILE")->envname("USERS_FILE");
}

}  // namespace

void add_user(Commands& commands) {
  auto& options = commands.keep<UserOptions>();
  CLI::App& user = commands.add({"user", "Choose who may sign in; a running daemon notices",
                                 "pagewarm user add NAME --users users\npagewarm user remove NAME --users users"});

  CLI::App& add =
      commands.add(user,
                   {"add", "Add a user, or change a password. It is asked for, or read from standard input",
                    "pagewarm user add NAME --users users\npagewarm user add NAME --users users < password.txt"},
                   [&] { return set_user(options); });
  add_user_options(add, options);
  add.add_option("--password-env", options.password_env, "The variable that holds the password")->type_name("VAR");

  CLI::App& remove = commands.add(
      user, {"remove", "Remove a user, who is signed out everywhere", "pagewarm user remove NAME --users users"},
      [&] { return remove_user(options); });
  add_user_options(remove, options);
}

}  // namespace pagewarm::cli
