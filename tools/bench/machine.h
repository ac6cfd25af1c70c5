#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>

// The machine that the benchmark runs on, which need not be the server.
namespace pagewarm::bench {

/// How busy the machine was over some stretch.
struct Load {
  double average = 0;         ///< The one-minute load average at its end.
  std::optional<double> cpu;  ///< Per cent of all cores. Nothing for a stretch too short to tell.
};

/// Measures from its construction.
class LoadMeter {
 public:
  [[nodiscard]] Load read() const;

 private:
  struct Ticks {
    std::uint64_t all = 0, idle = 0;
  };
  static Ticks ticks();

  Ticks start_ = ticks();
};

[[nodiscard]] unsigned core_count();

/// Host, kernel, cores, CPU governor and versions.
[[nodiscard]] std::map<std::string, std::string> machine_facts();

}  // namespace pagewarm::bench
