#pragma once

#include <CLI/CLI.hpp>
#include <functional>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "base/result.h"
#include "tools/client/target.h"

namespace pagewarm::cli {

struct Help {
  std::string name;
  std::string summary;
  std::string_view examples;  ///< One a line.
};

/// The commands of `pagewarm`. Each has a function `add_NAME(Commands&)`, which program.cpp calls:
///
///   auto& options = commands.keep<StatusOptions>();
///   CLI::App& status = commands.add({"status", "Show ...", "pagewarm status"}, [&] { return show(options); });
///   add_target_options(status, options.target);
class Commands {
 public:
  /// An error is printed, unless its message is empty, and decides the exit status: see `terminal::exit_status`.
  using Action = std::function<Result<>()>;

  explicit Commands(CLI::App& program) : program_(program) {}

  /// With no action, it is a group that needs one of its own commands, as `user` needs `add` or `remove`.
  CLI::App& add(const Help& help, Action action = {}) { return add(program_, help, std::move(action)); }
  CLI::App& add(CLI::App& group, const Help& help, Action action);

  /// Somewhere for flags' values that lasts until the action has run.
  template <class Options>
  Options& keep() {
    return *static_cast<Options*>(kept_.emplace_back(std::make_shared<Options>()).get());
  }

  /// The action of the command that was parsed.
  Result<> run() const;

 private:
  CLI::App& program_;
  std::map<const CLI::App*, Action> actions_;
  std::vector<std::shared_ptr<void>> kept_;
};

/// --data, --url, --user and --password-env.
void add_target_options(CLI::App& command, client::Target& target);

/// A folder or a path as an argument. An empty one, as an unset variable leaves, is a wrong call.
template <class Value>
CLI::Option* add_path(CLI::App& command, const char* name, Value& value, const char* help) {
  const auto problem_in = [](const std::string& path) -> std::string { return path.empty() ? "it is empty" : ""; };
  return command.add_option(name, value, help)->type_name("")->check(problem_in);
}

/// A whole number from 1 to `max`. The help gives what `value` holds now as its default.
CLI::Option* add_count(CLI::App& command, const char* flag, int& value, int max, const char* help);

void add_json_flag(CLI::App& command, bool& json);

}  // namespace pagewarm::cli
