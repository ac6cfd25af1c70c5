#include <gmock/gmock.h>
#include <sys/socket.h>
#include <sys/un.h>

#include <mutex>
#include <thread>

#include "tests/support/daemon.h"
#include "tests/support/skip.h"
#include "tests/support/slow_nas.h"

namespace pagewarm::support {
namespace {

/// Plays systemd's end of sd_notify.
class Manager {
 public:
  Manager() {
    sockaddr_un address{.sun_family = AF_UNIX};
    file_.copy(address.sun_path, sizeof address.sun_path - 1);
    EXPECT_EQ(bind(socket_.descriptor(), reinterpret_cast<sockaddr*>(&address), sizeof address), 0);
  }

  [[nodiscard]] Variables variables() const { return {{"NOTIFY_SOCKET", file_}, {"WATCHDOG_USEC", "300000"}}; }

  [[nodiscard]] bool hears(std::string_view text) {
    return eventually([&] {
      const std::lock_guard lock(mutex_);
      return heard_.find(text) != std::string::npos;
    });
  }

  void forget() {
    const std::lock_guard lock(mutex_);
    heard_.clear();
  }

 private:
  // Always, as systemd does: a sender blocks once a few messages are waiting.
  void listen(const std::stop_token& stop) {
    while (!stop.stop_requested()) {
      const std::string message = socket_.receive(50ms);
      const std::lock_guard lock(mutex_);
      heard_ += message;
    }
  }

  Scratch scratch_;
  std::string file_ = scratch_ / "notify";
  Socket socket_{Descriptor(socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0))};
  std::mutex mutex_;
  std::string heard_;
  std::jthread listener_{[this](const std::stop_token& stop) { listen(stop); }};
};

TEST(Systemd, IsReadyBeforeTheLibraryIsThereAndSaysWhenItStops) {
  const Scratch scratch;
  Manager systemd;
  Daemon daemon({.library = scratch / "not-yet", .variables = systemd.variables(), .wait_until_ready = false});
  EXPECT_TRUE(systemd.hears("READY=1"));
  EXPECT_EQ(daemon.stop(), 0);
  EXPECT_TRUE(systemd.hears("STOPPING=1"));
}

TEST(Systemd, ItsStatusLineFollowsTheLibrary) {
  const Scratch scratch;
  Manager systemd;
  const Daemon daemon(
      {.library = make_library(scratch / "library"), .variables = systemd.variables(), .wait_until_ready = false});
  EXPECT_TRUE(systemd.hears("STATUS=2 chapters; 0 reading"));
}

TEST(Systemd, TheWatchdogIsFedWhileTheNasHangs) {
  NEEDS_FUSE();
  const SlowNas nas({.hang = true});
  Manager systemd;
  const Daemon daemon({.library = nas.path(), .variables = systemd.variables(), .wait_until_ready = false});
  ASSERT_TRUE(systemd.hears("READY=1"));
  ASSERT_TRUE(eventually([&] { return !nas.operations().empty(); }));
  for (int feed = 0; feed < 3; ++feed) {
    systemd.forget();
    EXPECT_TRUE(systemd.hears("WATCHDOG=1"));
  }
}

}  // namespace
}  // namespace pagewarm::support
