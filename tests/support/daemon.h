#pragma once

#include <csignal>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <thread>
#include <vector>

#include "tests/support/http_client.h"
#include "tests/support/process.h"
#include "tests/support/scratch.h"

namespace pagewarm::support {

struct DaemonOptions {
  std::filesystem::path library;  ///< Empty: the flags or variables name it.
  Arguments flags;
  Variables variables;
  std::filesystem::path data;  ///< Empty: a scratch folder.
  std::optional<uid_t> user;
  std::size_t descriptor_limit = 0;  ///< 0: the test's own.
  bool wait_until_ready = true;      ///< False: only until it listens.
  std::string program = support::program("pagewarmd");
};

/// This build's pagewarmd on a free loopback port: `Daemon daemon({.library = folder, .flags = {"--trace"}})`.
/// The test fails if it ends by itself, or does not end cleanly when stopped. A failed test shows its log.
class Daemon {
 public:
  explicit Daemon(const DaemonOptions& options);
  ~Daemon();

  [[nodiscard]] std::uint16_t port() const { return port_; }
  [[nodiscard]] std::string url() const;
  [[nodiscard]] const std::filesystem::path& data() const { return data_; }
  [[nodiscard]] Process& process() { return process_; }

  /// Each on a connection of its own. `post` and `put` send JSON.
  Reply fetch(const Request& request) const;
  Reply get(std::string target, Headers headers = {}) const;
  Reply post(std::string target, std::string json = "{}") const;
  Reply put(std::string target, std::string json) const;

  /// Runs `pagewarm ARGUMENTS` with DATA set to this daemon's.
  Outcome command(Arguments arguments, Launch launch = {}) const;

  [[nodiscard]] std::string log() const { return process_.err(); }
  /// Waits until the log holds this text.
  [[nodiscard]] bool logs(std::string_view text) const;
  /// Waits for a log line with this text, and gives the port of the http:// address in it.
  [[nodiscard]] std::uint16_t logged_port(std::string_view text);

  /// The whole lines on disk so far, of every day, or only those of one kind. json.h parses them.
  [[nodiscard]] std::vector<std::string> trace_lines(std::string_view kind = "") const;

  /// Returns its exit status, or -1 if it does not end. Judging that is then up to the test.
  int stop(int signal = SIGTERM);

 private:
  [[nodiscard]] bool ready() const;

  Scratch scratch_;
  std::filesystem::path data_;
  Process process_;
  std::uint16_t port_ = 0;
  bool stopped_ = false;
};

/// As a person does between two pages. Requests with no pause between them are a preload or a copy.
inline void look_at_the_page() { std::this_thread::sleep_for(60ms); }

}  // namespace pagewarm::support
