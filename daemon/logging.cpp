#include "daemon/logging.h"

#include <spdlog/async.h>
#include <spdlog/pattern_formatter.h>
#include <spdlog/sinks/stdout_color_sinks.h>
#include <spdlog/spdlog.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cstdlib>

namespace pagewarm::daemon {
namespace {

/// The variable is inherited, so it counts only if it names this very stream.
bool stderr_is_the_journal() {
  const char* stream = std::getenv("JOURNAL_STREAM");
  struct stat status{};
  return stream != nullptr && fstat(STDERR_FILENO, &status) == 0 &&
         fmt::format("{}:{}", status.st_dev, status.st_ino) == stream;
}

class SyslogPriority final : public spdlog::custom_flag_formatter {
 public:
  void format(const spdlog::details::log_msg& message, const std::tm& /*time*/, spdlog::memory_buf_t& out) override {
    constexpr std::string_view by_level = "7764322";
    out.push_back(by_level[message.level]);
  }
  [[nodiscard]] std::unique_ptr<custom_flag_formatter> clone() const override {
    return std::make_unique<SyslogPriority>();
  }
};

}  // namespace

void start_logging(bool verbose) {
  const char* no_colour = std::getenv("NO_COLOR");
  const bool is_plain = no_colour != nullptr && *no_colour != '\0';
  spdlog::init_thread_pool(1024, 1);
  const auto logger = spdlog::create_async_nb<spdlog::sinks::stderr_color_sink_mt>(
      "pagewarmd", is_plain ? spdlog::color_mode::never : spdlog::color_mode::automatic);

  auto formatter = std::make_unique<spdlog::pattern_formatter>();
  formatter->add_flag<SyslogPriority>('*').set_pattern(stderr_is_the_journal() ? "<%*>%v" : "%Y-%m-%d %T %^%l%$: %v");
  logger->set_formatter(std::move(formatter));
  logger->set_level(verbose ? spdlog::level::debug : spdlog::level::info);
  spdlog::set_default_logger(logger);
}

// Only the thread is ended. The logger stays, since a worker may be about to use it.
void finish_logging() {
  spdlog::default_logger_raw()->set_level(spdlog::level::off);
  spdlog::details::registry::instance().set_tp(nullptr);
}

}  // namespace pagewarm::daemon
