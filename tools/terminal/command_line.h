#pragma once

#include <fmt/core.h>

#include <CLI/CLI.hpp>
#include <cerrno>
#include <cstdio>
#include <functional>
#include <string>
#include <string_view>
#include <system_error>

#include "base/escape.h"
#include "base/result.h"
#include "base/text.h"
#include "base/version.h"

// What every program's command line has in common. Inline, because CLI11 is slow to compile and its users include it
// anyway.
namespace pagewarm::terminal {

/// What `main` returns. An error's message, unless empty, goes to stderr after the program's name, and
/// `Fault::invalid` is a wrong call, 2. Results that did not reach stdout are a failure too.
[[nodiscard]] inline int exit_status(std::string_view program, const Result<>& result) {
  errno = EIO;
  const bool written = std::fflush(stdout) == 0 && std::ferror(stdout) == 0;
  if (result && written) return 0;
  const Error error = result ? fail_errno(errno, "write the results").value() : result.error();
  if (!error.message.empty()) std::fputs(fmt::format("{}: {}\n", program, error.message).c_str(), stderr);
  return error.fault == Fault::invalid ? 2 : 1;
}

/// Ends `app`'s help with these lines.
inline void set_examples(CLI::App& app, std::string_view examples) {
  std::string footer = "Examples:";
  for (const std::string_view line : split(trimmed(examples), '\n')) footer += fmt::format("\n  {}", line);
  app.footer(footer);
}

/// "pagewarm user add", if that much of the command line made sense.
[[nodiscard]] inline std::string command_given(const CLI::App& app) {
  const auto given = app.get_subcommands();
  return given.empty() ? app.get_name() : app.get_name() + " " + command_given(*given.front());
}

/// All of `main`: answers --help and --version, refuses a wrong call, or runs `work`. Returns the exit status.
[[nodiscard]] inline int run(CLI::App& app, int argc, char** argv, const std::function<Result<>()>& work) {
  app.set_version_flag("--version", fmt::format("{} {}", app.get_name(), version()), "Print the version and exit");
  const auto parse_and_work = [&]() -> Result<> {
    try {
      app.parse(argc, argv);
      return work();
    } catch (const CLI::Success& request) {
      app.exit(request);
      return {};
    } catch (const CLI::ParseError& error) {
      return fail(Fault::invalid, fmt::format("{}\nSee {} --help.", printable(error.what()), command_given(app)));
    } catch (const std::system_error& error) {
      // fmt::print throws this when stdout takes no more.
      return fail(Fault::system, printable(error.what()));
    }
  };
  return exit_status(app.get_name(), parse_and_work());
}

}  // namespace pagewarm::terminal
