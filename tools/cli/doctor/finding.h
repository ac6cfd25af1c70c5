#pragma once

#include <functional>
#include <string>
#include <vector>

namespace pagewarm::cli::doctor {

enum class Level {
  ok,
  note,
  warning,  ///< It works, and could work better.
  problem,  ///< The command exits with 1.
  aside,    ///< No finding: a word to the user while they wait.
};

struct Finding {
  Level level = Level::ok;
  std::string check;  ///< One word, and a promise to scripts.
  std::string message;
  std::string fix;  ///< The option or command that mends it, if anything needs to.
};

using Say = std::function<void(const Finding&)>;

/// Prints findings: a line each as they come, or one JSON document at the end.
class Findings {
 public:
  explicit Findings(bool json) : json_(json) {}

  void add(const Finding& finding);
  /// False if any was a problem.
  [[nodiscard]] bool finish() const;

 private:
  bool json_;
  std::vector<Finding> all_;
};

}  // namespace pagewarm::cli::doctor
