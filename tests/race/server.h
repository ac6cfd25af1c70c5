#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>

#include "daemon/api/status.h"
#include "tests/support/process.h"
#include "tests/support/scratch.h"

namespace pagewarm::race {

struct Nginx {
  bool threads = true;  ///< `aio threads`, which keeps reads off its loop, and is its setting for slow storage.
};

/// A server of a library's pages under /files/, on a free loopback port. It is ready once constructed, and is killed
/// when destroyed.
class Server {
 public:
  Server(const Nginx& nginx, const std::filesystem::path& library);
  Server(const std::filesystem::path& pagewarmd, const std::filesystem::path& library,
         const support::Variables& variables = {});

  [[nodiscard]] std::string url() const;
  [[nodiscard]] std::string get(const std::string& target) const;
  /// Of a pagewarmd.
  [[nodiscard]] api::Status status() const;
  /// Throws, with its log, if it has ended.
  void check_alive();

  /// Both from its launch.
  [[nodiscard]] Duration time_to_listen() const { return time_to_listen_; }
  [[nodiscard]] Duration time_to_ready() const { return time_to_ready_; }
  /// Of all its threads, so far.
  [[nodiscard]] Duration cpu_time() const;
  [[nodiscard]] std::uint64_t peak_resident_bytes() const;

 private:
  void launch(const support::Arguments& command, const support::Variables& variables);
  [[nodiscard]] int readyz_status() const;

  std::string name_;
  support::Scratch scratch_;
  std::uint16_t port_;
  std::optional<support::Process> process_;
  Duration time_to_listen_{}, time_to_ready_{};
};

}  // namespace pagewarm::race
