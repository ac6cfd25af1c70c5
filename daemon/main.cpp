#include <fmt/core.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>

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

[[noreturn]] void run_daemon(const Settings& settings, Descriptor data_lock) {
  start_logging(settings.verbose);
  Daemon daemon(settings);
  const Result<> listening = daemon.listen();
  if (listening) daemon.run();
  // Let go of by hand, so that a thread stuck in the storage cannot keep the next daemon out.
  data_lock.reset();
  finish_logging();
  _exit(listening ? 0 : complain(listening.error()));
}

}  // namespace
}  // namespace pagewarm::daemon

int main(int argc, char** argv) {
  using namespace pagewarm::daemon;
  const auto asked = read_settings({argv, argv + argc}, std::getenv);
  if (!asked) return complain(asked.error());
  if (const auto* answer = std::get_if<Answer>(&*asked)) return std::fputs(answer->text.c_str(), stdout) < 0 ? 1 : 0;

  const auto& settings = std::get<Settings>(*asked);
  auto data_lock = lock_data(settings.data, settings.library);
  if (!data_lock) return complain(data_lock.error());
  run_daemon(settings, std::move(*data_lock));
}
