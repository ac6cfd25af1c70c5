#include <fmt/core.h>
#include <malloc.h>
#include <unistd.h>

#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <future>

#include "base/escape.h"
#include "daemon/daemon.h"
#include "daemon/data_lock.h"
#include "daemon/logging.h"
#include "daemon/settings.h"

namespace pagewarm::daemon {
namespace {

int complain(const Error& error) {
  fmt::print(stderr, "pagewarmd: {}\n", error.message);
  return error.fault == Fault::invalid ? 2 : 1;
}

/// The start waits for a disk that hangs, since DATA says whether another daemon runs and who is signed in.
Result<DataLock> lock_data(const Settings& settings) {
  auto taking = std::async(std::launch::async, DataLock::take, settings.data, settings.library);
  if (taking.wait_for(2s) == std::future_status::timeout) {
    fmt::print(stderr, "pagewarmd: waiting for the disk that holds {}\n", printable(settings.data));
  }
  return taking.get();
}

[[noreturn]] void run_daemon(const Settings& settings, DataLock data_lock) {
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
  // Each of malloc's arenas stays near the size of its busiest moment. With eight a core, and threads that come and go,
  // resident memory would creep up with every outage.
  mallopt(M_ARENA_MAX, 1);

  using namespace pagewarm::daemon;
  const auto asked = read_settings({argv, argv + argc}, std::getenv);
  if (!asked) return complain(asked.error());
  if (const auto* answer = std::get_if<Answer>(&*asked)) return std::fputs(answer->text.c_str(), stdout) < 0 ? 1 : 0;

  const auto& settings = std::get<Settings>(*asked);
  auto data_lock = lock_data(settings);
  if (!data_lock) return complain(data_lock.error());
  run_daemon(settings, std::move(*data_lock));
}
