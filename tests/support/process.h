#pragma once

#include <sys/types.h>

#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/descriptor.h"
#include "tests/support/wait.h"

namespace pagewarm::support {

/// A program of this build, such as "pagewarmd". The test's CMakeLists.txt has to depend on it.
[[nodiscard]] std::string program(std::string_view name);

[[nodiscard]] std::vector<pid_t> children_of(pid_t parent);

using Arguments = std::vector<std::string>;
using Variables = std::map<std::string, std::string>;

struct Launch {
  Variables variables;  ///< Of the test's own, only PATH, TMPDIR and the loader's and sanitizers' are passed on.
  std::string input;
  int input_descriptor = -1;  ///< In place of `input`.
  std::filesystem::path folder;
  std::optional<uid_t> user;         ///< Its user and group id. Needs root.
  bool terminal = false;             ///< All three streams are one terminal, 100 by 30. What it shows is `out()`.
  std::size_t descriptor_limit = 0;  ///< As with `ulimit -n`. 0 keeps the test's own.
};

/// A running program, killed when this is destroyed or the thread that made it ends.
/// A sanitizer's report in its output fails the test.
class Process {
 public:
  /// The first argument is the program: a path, or a name to find on PATH.
  explicit Process(const Arguments& arguments, const Launch& launch = {});
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;
  ~Process();

  [[nodiscard]] pid_t pid() const { return pid_; }
  void signal(int number);
  /// Keys, for a program on a terminal.
  void type(std::string_view keys);

  /// All that it has written so far.
  [[nodiscard]] std::string out();
  [[nodiscard]] std::string err() const;

  /// As a shell has it: 128 and the number for a signal. Nothing while it runs.
  [[nodiscard]] std::optional<int> status();
  /// Nothing if it still runs after `limit`. One that has called `_exit` has ended, even with a thread stuck in FUSE.
  std::optional<int> wait(Duration limit = patience);

 private:
  void drain_terminal();

  pid_t pid_ = -1;
  bool reaped_ = false;
  std::optional<int> status_;
  Descriptor out_;
  Descriptor err_;
  Descriptor terminal_;
};

struct Outcome {
  int status = -1;
  std::string out;
  std::string err;
};

/// Runs a program to its end: `run({program("pagewarm"), "status"})`. One that does not end fails the test.
Outcome run(const Arguments& arguments, const Launch& launch = {});

}  // namespace pagewarm::support
