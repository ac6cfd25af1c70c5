#include "tools/cli/commands.h"

#include <fmt/core.h>

#include <utility>

#include "base/text.h"
#include "tools/terminal/command_line.h"

namespace pagewarm::cli {

CLI::App& Commands::add(CLI::App& group, const Help& help, Action action) {
  CLI::App& command = *group.require_subcommand(0, 1)->add_subcommand(help.name, help.summary)->group("Commands");
  terminal::set_examples(command, help.examples);
  if (action) actions_.emplace(&command, std::move(action));
  return command;
}

Result<> Commands::run() const {
  const CLI::App* command = &program_;
  while (!command->get_subcommands().empty()) command = command->get_subcommands().front();
  if (const auto action = actions_.find(command); action != actions_.end()) return action->second();
  return fail(Fault::invalid, fmt::format("name a command.\n\n{}", trimmed(program_.help())));
}

void add_target_options(CLI::App& command, client::Target& target) {
  const auto add = [&](const char* flag, const char* value_name, std::string& value, const char* help) {
    return command.add_option(flag, value, help)->type_name(value_name)->group("Which daemon");
  };
  auto* data = add("--data", "DIR", target.data, "Its data folder (default: $DATA, else the daemon's default)");
  auto* url = add("--url", "URL", target.url, "Its address, for one on another machine")->excludes(data);
  auto* user = add("--user", "NAME", target.user, "Who to sign in as")->needs(url);
  add("--password-env", "VAR", target.password_env, "The variable that holds the password")->needs(user);
}

CLI::Option* add_count(CLI::App& command, const char* flag, int& value, int max, const char* help) {
  return command.add_option(flag, value, help)
      ->type_name("N")
      ->capture_default_str()
      ->check(CLI::Range(1, max).description(""));
}

void add_json_flag(CLI::App& command, bool& json) { command.add_flag("--json", json, "Print JSON, for scripts"); }

}  // namespace pagewarm::cli
