#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <variant>
#include <vector>

#include "base/result.h"
#include "daemon/servers/kind.h"
#include "daemon/servers/path_map.h"

namespace pagewarm::daemon {

/// docs/configuration.md describes each.
struct Settings {
  std::vector<std::string> library;
  std::string data;
  std::string listen = "127.0.0.1:8484";
  bool trace = false;
  std::uint64_t trace_days = 14, trace_max_mb = 256;
  double probe_seconds = 60, scan_interval = 300, storage_timeout = 60;
  bool read_ahead = true;
  std::optional<std::uint64_t> ahead_mb, ahead_parallel;
  std::optional<double> ahead_mb_per_s;
  std::optional<std::uint64_t> deck_mb;
  bool watch = true;
  bool follow_symlinks = false;
  std::vector<std::string> union_branches;
  std::string archive_charset;
  std::string users;
  bool no_auth = false;
  std::string upstream, proxy_listen;
  bool proxy_expose_loopback = false;
  std::vector<servers::Server> servers;
  std::vector<std::string> key_files;
  std::vector<servers::PathRule> path_rules;
  bool wake_disks = false;
  bool verbose = false;

  /// What no reader may download: DATA, those of its parts that may be links to elsewhere, the users file and the keys.
  [[nodiscard]] std::vector<std::string> private_places() const;
};

/// What --help or --version asks to have printed, in place of running.
struct Answer {
  std::string text;
};

/// Gives a variable's value, or null.
using Environment = std::function<const char*(const char* name)>;

/// A flag beats the environment. Any error is `invalid`, and names its setting.
Result<std::variant<Settings, Answer>> read_settings(std::span<const char* const> arguments,
                                                     const Environment& environment);

/// Takes the servers' keys out of this process's environment, where /proc shows them and helpers would inherit them.
/// Call it before any thread starts.
void erase_keys_from_environment();

}  // namespace pagewarm::daemon
