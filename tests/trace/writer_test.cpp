#include "trace/writer.h"

#include <gmock/gmock.h>
#include <sys/resource.h>

#include <atomic>
#include <csignal>
#include <filesystem>
#include <nlohmann/json.hpp>
#include <optional>

#include "base/text.h"
#include "tests/support/scratch.h"
#include "tests/support/skip.h"
#include "tests/support/slow_nas.h"
#include "tests/support/wait.h"

namespace pagewarm::trace {
namespace {

namespace fs = std::filesystem;
using namespace std::chrono;
using support::eventually;
using testing::ElementsAre;
using testing::UnorderedElementsAre;

/// No file of this process grows past a size, as on a disk that fills in the middle of a write.
class FileSizeLimit {
 public:
  explicit FileSizeLimit(rlim_t bytes) : handler_(std::signal(SIGXFSZ, SIG_IGN)) {
    ::getrlimit(RLIMIT_FSIZE, &before_);
    const rlimit limit{bytes, before_.rlim_max};
    ::setrlimit(RLIMIT_FSIZE, &limit);
  }
  ~FileSizeLimit() {
    ::setrlimit(RLIMIT_FSIZE, &before_);
    std::signal(SIGXFSZ, handler_);
  }

 private:
  void (*handler_)(int);
  rlimit before_{};
};

class TraceWriter : public testing::Test {
 protected:
  void start(Writer::Options options = {.forced = true}) {
    writer_.reset();
    tracer_.emplace(Tracer::Options{.queue_bytes = 1 << 20, .now = [this] { return now_.load(); }});
    if (options.folder.empty()) options.folder = folder_;
    writer_.emplace(*tracer_, std::move(options));
  }

  void write(int lines) {
    for (int line = 0; line < lines; ++line) tracer_->write(Waste{line});
    ASSERT_TRUE(writer_->flush(support::patience));
  }

  /// Each line's kind, or for a `drop` line its reason, with how many lines that stands for.
  static std::map<std::string, int> census(const fs::path& file) {
    std::map<std::string, int> kinds;
    const std::string text = support::read_file(file);
    for (const Text line : split(trimmed(text), '\n')) {
      const auto event = nlohmann::json::parse(line, nullptr, false);
      if (event.is_discarded()) {
        ++kinds["torn"];
      } else {
        kinds[event.value("why", event["k"].get<std::string>())] += event.value("lines", 1);
      }
    }
    return kinds;
  }

  [[nodiscard]] std::vector<std::string> names() const {
    std::vector<std::string> found;
    for (const auto& entry : fs::directory_iterator(folder_)) found.push_back(entry.path().filename());
    return found;
  }

  using Census = std::map<std::string, int>;
  support::Scratch scratch_;
  const fs::path folder_ = scratch_ / "data/perf", today_ = folder_ / "trace-2026-03-01.jsonl";
  std::atomic<WallTime> now_{sys_days(2026y / 3 / 1) + 23h + 59min + 59s + 999ms};
  std::optional<Tracer> tracer_;
  std::optional<Writer> writer_;
};

TEST_F(TraceWriter, FollowsTheFlagFile) {
  start({});
  EXPECT_FALSE(tracer_->on());
  support::write_file(folder_ / "trace.on", "");
  ASSERT_TRUE(eventually([&] { return tracer_->on(); }));
  write(2);
  ASSERT_TRUE(writer_->set_flag(false));
  write(5);
  EXPECT_THAT(names(), ElementsAre(today_.filename()));
  EXPECT_EQ(census(today_), (Census{{"trace", 2}, {"waste", 2}}));
}

TEST_F(TraceWriter, AFlagLeftOnHoldsFromTheFirstMoment) {
  support::write_file(folder_ / "trace.on", "");
  start({});
  EXPECT_TRUE(tracer_->on());
}

TEST_F(TraceWriter, KeepsOtherUsersOut) {
  start();
  write(1);
  EXPECT_EQ(fs::status(folder_).permissions(), fs::perms(0700));
  EXPECT_EQ(fs::status(today_).permissions(), fs::perms(0600));
  fs::permissions(today_, fs::perms(0644));
  write(1);
  EXPECT_EQ(fs::status(today_).permissions(), fs::perms(0600));
}

TEST_F(TraceWriter, EachLineGoesToTheDayOfItsTimeEvenWhenTheClockStepsBack) {
  start();
  for (const auto step : {1ms, -1ms, 1ms}) {
    tracer_->write(Waste{});
    now_ = now_.load() + step;
  }
  write(3);
  EXPECT_EQ(census(today_), (Census{{"trace", 1}, {"waste", 2}}));
  EXPECT_EQ(census(folder_ / "trace-2026-03-02.jsonl"), (Census{{"waste", 4}}));
}

TEST_F(TraceWriter, RemovesOldTraceFilesAndNothingElseAtStartAndEachDay) {
  for (const char* name :
       {"trace-2026-02-26.jsonl", "trace-2026-02-27.jsonl", "trace-2026-02-28.jsonl", "trace-2020-01-01.jsonl.gz",
        "trace-2020-13-01.jsonl", "notes-2020-01-01.jsonl", "days-seen"}) {
    support::write_file(folder_ / name, "x");
  }
  start({.days = 2});
  write(0);
  EXPECT_THAT(names(),
              UnorderedElementsAre("trace-2026-02-27.jsonl", "trace-2026-02-28.jsonl", "trace-2020-01-01.jsonl.gz",
                                   "trace-2020-13-01.jsonl", "notes-2020-01-01.jsonl"));
  now_ = now_.load() + 1ms;
  write(0);
  EXPECT_EQ(names().size(), 4U);
  EXPECT_FALSE(fs::exists(folder_ / "trace-2026-02-27.jsonl"));
}

TEST_F(TraceWriter, TheAgeLimitCountsDaysOnWhichTheDaemonDidNotRun) {
  for (const days pause : {days(0), days(4), days(2), days(14)}) {
    writer_.reset();
    now_ = now_.load() + pause;
    start();
    write(1);
  }
  EXPECT_THAT(names(), UnorderedElementsAre("trace-2026-03-07.jsonl", "trace-2026-03-21.jsonl"));
}

TEST_F(TraceWriter, ADayNeverPassesItsCapAcrossRestartsAndEveryLineIsAccountedFor) {
  int sent = 0;
  for (int run = 0; run < 4; ++run) {
    start({.forced = true, .day_bytes = 4000});
    for (const int lines : {7, 3000, 1, 900}) write(lines);
    sent += 1 + 3908;
    Census found = census(today_);
    ASSERT_LE(fs::file_size(today_), 4000U);
    EXPECT_GT(fs::file_size(today_), 3800U);
    EXPECT_EQ(found["trace"] + found["waste"] + found["cap"], sent);
    EXPECT_EQ(writer_->written() + writer_->dropped(), 3909U);
  }
  now_ = now_.load() + 1ms;
  write(5);
  EXPECT_EQ(census(folder_ / "trace-2026-03-02.jsonl"), (Census{{"waste", 5}}));
}

TEST_F(TraceWriter, ALoweredCapLeavesALargerFileAlone) {
  const std::string earlier = std::string(999, '0') + "\n";
  support::write_file(today_, earlier);
  start({.forced = true, .day_bytes = 500});
  write(3);
  EXPECT_EQ(support::read_file(today_), earlier);
  EXPECT_EQ(writer_->dropped(), 4U);
}

TEST_F(TraceWriter, ATornLastLineDoesNotSpoilTheNext) {
  support::write_file(today_, R"({"t":1,"k":"req","pa)");
  start();
  write(2);
  EXPECT_EQ(census(today_), (Census{{"torn", 1}, {"trace", 1}, {"waste", 2}}));
}

TEST_F(TraceWriter, CarriesOnAfterItsFileIsRotatedTruncatedOrDeletedWithItsFolder) {
  start();
  write(1);
  fs::rename(today_, folder_ / "rotated");
  write(2);
  EXPECT_EQ(census(today_), (Census{{"waste", 2}}));
  fs::resize_file(today_, 0);
  write(3);
  EXPECT_EQ(census(today_), (Census{{"waste", 3}}));
  fs::remove_all(scratch_ / "data");
  write(4);
  EXPECT_EQ(census(today_), (Census{{"waste", 4}}));
}

TEST_F(TraceWriter, AFullDiskLosesWholeLinesAndOwnsUpLater) {
  start();
  write(1);
  {
    const FileSizeLimit full(fs::file_size(today_) + 10);
    write(100);
    EXPECT_EQ(writer_->dropped(), 100U);
  }
  write(2);
  EXPECT_EQ(census(today_), (Census{{"trace", 1}, {"waste", 3}, {"error", 100}}));
}

TEST_F(TraceWriter, DoesNotWriteThroughALink) {
  support::write_file(scratch_ / "precious", "mine");
  fs::create_directories(folder_);
  fs::create_symlink(scratch_ / "precious", today_);
  start();
  write(1);
  EXPECT_EQ(support::read_file(scratch_ / "precious"), "mine");
  EXPECT_EQ(writer_->dropped(), 2U);
}

TEST_F(TraceWriter, AHungDiskHoldsUpNeitherWritersNorShutdown) {
  NEEDS_FUSE();
  support::SlowNas nas({.attributes = 0s}, scratch_ / "data");
  start();
  write(0);
  nas.set({.hang = true});

  for (int line = 0; line < 60'000; ++line) tracer_->write(Waste{});
  EXPECT_FALSE(writer_->flush(10ms));
  EXPECT_GT(tracer_->dropped(), 0U);

  nas.unmount();
  write(0);
  write(1);
  EXPECT_EQ(census(today_)["queue"], static_cast<int>(tracer_->dropped()));
}

}  // namespace
}  // namespace pagewarm::trace
