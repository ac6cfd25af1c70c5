#include <gmock/gmock.h>

#include <csignal>

#include "tests/e2e/watch/neighbour.h"

// The process that maps files for the daemon can hang or die, and nothing else does.
namespace pagewarm::support {
namespace {

bool has_ended(pid_t process) {
  const std::string status = read_file(fmt::format("/proc/{}/status", process));
  return status.empty() || status.find("State:\tZ") != std::string::npos;
}

class HelperProcess : public testing::Test {
 protected:
  void SetUp() override {
    NEEDS_FUSE();
    nas_.emplace();
    make_archives(nas_->source() / "A", 1, 60);
    daemon_.emplace(DaemonOptions{.library = nas_->path()});
    ASSERT_TRUE(finds_a_jump_to(10));
    helper_ = children_of(daemon_->process().pid()).at(0);
  }

  bool finds_a_jump_to(int first) {
    int turn = 0;
    return eventually([&] {
      read_page_in(nas_->path() / "A/1.cbz", first + turn++ % 4);
      return eventually(
          [&] {
            const std::vector<api::ReaderStatus> readers = status_of(*daemon_).readers;
            return !readers.empty() && readers[0].exact && readers[0].page - first < 5;
          },
          300ms);
    });
  }

  std::optional<SlowNas> nas_;
  std::optional<Daemon> daemon_;
  pid_t helper_ = 0;
};

TEST_F(HelperProcess, OneThatDiesOrStopsIsReplaced) {
  for (const auto& [signal, page] : {std::pair(SIGKILL, 30), std::pair(SIGSTOP, 50)}) {
    kill(helper_, signal);
    EXPECT_TRUE(finds_a_jump_to(page));
    const std::vector<pid_t> children = children_of(daemon_->process().pid());
    ASSERT_THAT(children, testing::ElementsAre(testing::Ne(helper_)));
    helper_ = children[0];
  }
}

TEST_F(HelperProcess, IsNotLeftBehindByAStopDuringAnOutage) {
  kill(helper_, SIGSTOP);
  nas_->set({.hang = true});
  daemon_->post("/api/ahead", R"({"path": "A/1.cbz/040.jpg"})");
  EXPECT_EQ(daemon_->get("/healthz").status, 200);
  EXPECT_EQ(daemon_->stop(), 0);
  EXPECT_TRUE(eventually([&] { return has_ended(helper_); }));
}

TEST_F(HelperProcess, IsNotLeftBehindByAKill) {
  daemon_->stop(SIGKILL);
  EXPECT_TRUE(eventually([&] { return has_ended(helper_); }));
}

}  // namespace
}  // namespace pagewarm::support
