#include <fmt/core.h>
#include <malloc.h>
#include <spdlog/async.h>
#include <spdlog/pattern_formatter.h>
#include <spdlog/sinks/stdout_color_sinks.h>
#include <spdlog/spdlog.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <future>
#include <mutex>
#include <thread>
#include <vector>

#include "base/escape.h"
#include "daemon/daemon.h"
#include "daemon/data/lock.h"
#include "daemon/settings.h"
#include "readahead/storage/overlap.h"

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

/// Sends spdlog's default logger to stderr, by way of a thread: a log that nobody drains must not stop the loop.
/// Under systemd, lines carry their priority in place of a time.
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

/// Blocks until what has been logged is written. The logger stays, since a worker may be about to use it.
void finish_logging() {
  spdlog::default_logger_raw()->set_level(spdlog::level::off);
  spdlog::details::registry::instance().set_tp(nullptr);
}

int complain(const Error& error) {
  fmt::print(stderr, "pagewarmd: {}\n", error.message);
  return error.fault == Fault::invalid ? 2 : 1;
}

/// Whatever is in the library, every user can download.
Result<> check_apart(const Settings& settings, const std::string& root) {
  for (const std::string& place : settings.private_places()) {
    if (!storage::is_reachable_within(place, root)) continue;
    const char* setting = place == settings.users ? "--users (USERS_FILE)" : "--data (DATA)";
    if (std::ranges::count(settings.key_files, place) > 0) setting = "a server's key file";
    return fail(Fault::invalid, fmt::format("{}: {} is inside the library {}, where readers could download it.\n"
                                            "Move it outside. Links and bind mounts count as what they lead to.",
                                            setting, printable(place), printable(root)));
  }
  return {};
}

/// Ends the process if a check fails. A share that hangs must not stop the start, so each root has a thread, and one
/// that answers late ends the process then.
void require_apart(const Settings& settings) {
  static std::mutex exiting;
  std::vector<std::future<void>> checks;
  for (const std::string& root : settings.library) {
    std::packaged_task<void()> check([settings, root] {
      const Result<> apart = check_apart(settings, root);
      const std::lock_guard lock(exiting);
      if (!apart) _exit(complain(apart.error()));
    });
    checks.push_back(check.get_future());
    std::thread(std::move(check)).detach();
  }
  const TimePoint deadline = Clock::now() + 1s;
  for (const std::future<void>& check : checks) check.wait_until(deadline);
  const std::lock_guard lock(exiting);  // Goes no further while a failed check is ending the process.
}

/// The start waits for a disk that hangs, since DATA says whether another daemon runs and who is signed in.
Result<data::Lock> lock_data(const Settings& settings) {
  auto taking = std::async(std::launch::async, [&] {
    // Nothing is made before the check, whose time must not go to waiting for DATA's own disk.
    struct stat status{};
    stat(settings.data.c_str(), &status);
    require_apart(settings);
    return data::Lock::take(settings.data);
  });
  if (taking.wait_for(2s) == std::future_status::timeout) {
    fmt::print(stderr, "pagewarmd: waiting for the disk that holds {}\n", printable(settings.data));
  }
  return taking.get();
}

[[noreturn]] void run_daemon(const Settings& settings, data::Lock data_lock) {
  std::signal(SIGXFSZ, SIG_IGN);  // A limit on the size of files is one more way for a disk to be full.
  start_logging(settings.verbose);
  Daemon daemon(settings);
  const Result<> listening = daemon.listen(std::move(data_lock));
  if (listening) daemon.run();
  finish_logging();
  _exit(listening ? 0 : complain(listening.error()));
}

}  // namespace
}  // namespace pagewarm::daemon

int main(int argc, char** argv) {
  pagewarm::storage::CacheHelper::run_if_asked({argv, argv + argc});
  // Each of malloc's arenas stays near the size of its busiest moment. With eight a core, and threads that come and go,
  // resident memory would creep up with every outage.
  mallopt(M_ARENA_MAX, 1);
  // Pages are sent from buffers of up to 1 MiB. Giving each back to the kernel, to fault it in again for the next page,
  // would take a fifth of the time.
  mallopt(M_MMAP_THRESHOLD, 2 << 20);
  mallopt(M_TRIM_THRESHOLD, 32 << 20);

  using namespace pagewarm::daemon;
  const auto asked = read_settings({argv, argv + argc}, std::getenv);
  erase_keys_from_environment();
  if (!asked) return complain(asked.error());
  if (const auto* answer = std::get_if<Answer>(&*asked)) return std::fputs(answer->text.c_str(), stdout) < 0 ? 1 : 0;

  const auto& settings = std::get<Settings>(*asked);
  auto data_lock = lock_data(settings);
  if (!data_lock) return complain(data_lock.error());
  run_daemon(settings, std::move(*data_lock));
}
