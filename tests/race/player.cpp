#include "tests/race/player.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstdio>
#include <stdexcept>

#include "tests/race/media.h"
#include "tests/race/waiting.h"
#include "tests/support/scratch.h"
#include "tools/bench/folder_catalogue.h"

namespace pagewarm::race {
namespace {

constexpr Duration piece = 250ms;

/// Copies its input, and lists each packet with its time in a pipe. That holds a second's worth, so ffmpeg goes on only
/// as the list is read.
class Ffmpeg {
 public:
  Ffmpeg(const Player& player, Duration from) {
    const std::string name = scratch_ / "pipe";
    pipe_.reset(mkfifo(name.c_str(), 0600) == 0 ? open(name.c_str(), O_RDWR | O_CLOEXEC) : -1);
    if (fcntl(pipe_.get(), F_SETPIPE_SZ, 4096) < 0) throw std::runtime_error("cannot make a pipe for ffmpeg");
    std::string options = player.remuxes ? "-analyzeduration 200M -probesize 1G " : "";
    // Like a browser, it then asks for only the first segment before it seeks.
    if (player.input.find(".m3u8?") != std::string::npos) options = "-http_multiple 0 -analyzeduration 1M ";
    if (from > 0s) options += fmt::format("-ss {} ", to_seconds(from));
    process_.emplace(
        ffmpeg_command(options + "-i FILE -c copy -flush_packets 1 -f framecrc FILE", {player.input, name}));
  }

  /// Takes what comes within `patience`, and returns how much has been delivered. Throws if `needed` never will be.
  Duration advance(Duration needed, Duration patience) {
    const std::optional<int> status = process_->status();
    pollfd wanted{pipe_.get(), POLLIN, 0};
    if (poll(&wanted, 1, static_cast<int>(std::max(0.0, to_ms(patience)) + 1)) == 1) {
      take_lines();
    } else if (status) {
      // A seek lands on a key frame, so the end may come that much sooner.
      if (needed > 0s && (status != 0 || delivered_ + 5s < needed))
        throw std::runtime_error("ffmpeg ended early: " + process_->err());
      return std::max(delivered_, needed);
    }
    return delivered_;
  }

  /// As Jellyfin does for a browser that wants the start of the stream before it seeks. Jellyfin looks for a segment
  /// ten times a second, and gives ffmpeg five seconds to quit, which it cannot while it waits for a disk.
  void make_first_segment_and_quit() {
    while (advance(6s, 100ms) < 6s) stop_if_interrupted();
    run_for(100ms);
    process_->signal(SIGTERM);
    run_for(5s);
  }

 private:
  void run_for(Duration limit) {
    for (const TimePoint end = Clock::now() + limit; Clock::now() < end && !process_->status();) advance(0s, 0s);
  }

  void take_lines() {
    std::array<char, 4096> bytes{};
    unread_.append(bytes.data(), std::max<ssize_t>(read(pipe_.get(), bytes.data(), bytes.size()), 0));
    for (std::size_t end = 0; (end = unread_.find('\n')) != std::string::npos; unread_.erase(0, end + 1)) {
      double number = 0;
      if (std::sscanf(unread_.c_str(), "#tb 0: 1/%lf", &number) == 1) ticks_per_second_ = number;
      if (std::sscanf(unread_.c_str(), "0, %lf", &number) == 1) delivered_ = from_seconds(number / ticks_per_second_);
    }
  }

  support::Scratch scratch_;
  Descriptor pipe_;
  std::optional<support::Process> process_;
  std::string unread_;
  double ticks_per_second_ = 1;
  Duration delivered_{};
};

/// For one reader who preloads nothing: the buffer is its own.
class PlayerFetcher final : public bench::Fetcher {
 public:
  PlayerFetcher(const Player& player, Duration from) : player_(player), from_(from) {}

  void start(const bench::Fetch& fetch) override {
    wanted_ = {.fetch = fetch, .started = now(), .first_byte = now()};
    needed_ = piece * (fetch.turn + 1);
    if (ffmpeg_) return;
    if (player_.remuxes && from_ > 0s) Ffmpeg(player_, 0s).make_first_segment_and_quit();
    ffmpeg_.emplace(player_, from_);
  }

  std::vector<bench::Fetched> wait(TimePoint until) override {
    if (wanted_ && delivered_ >= needed_) {
      wanted_->ended = now();
      return {*std::exchange(wanted_, std::nullopt)};
    }
    if (player_.remuxes || delivered_ < needed_ + player_.buffer) {
      delivered_ = ffmpeg_->advance(needed_ + piece, until - now());
    } else {
      rest(until - now());
    }
    return {};
  }

  void abandon() override { ffmpeg_.reset(); }

 private:
  const Player& player_;
  Duration from_, needed_{}, delivered_{};
  std::optional<bench::Fetched> wanted_;
  std::optional<Ffmpeg> ffmpeg_;
};

}  // namespace

Waits Player::play(Duration from, Duration length, const std::function<void(Duration)>& on_progress) const {
  PlayerFetcher fetcher(*this, from);
  return read_pages(fetcher, std::array{std::make_shared<const bench::Chapter>(length / piece)}, {.think = piece},
                    [&](std::size_t pieces) { on_progress(piece * pieces); });
}

Waits read_comic(const std::filesystem::path& file, const std::filesystem::path& original, Duration from,
                 Duration length) {
  constexpr Duration page_time = 3s;
  bench::Chapter pages = bench::FolderCatalogue(original.parent_path()).list(original.filename()).value().pages;
  for (bench::Page& page : pages) page.address = file;
  const auto first = pages.begin() + from / page_time;
  bench::FileFetcher fetcher(1min);
  return read_pages(fetcher, std::array{std::make_shared<const bench::Chapter>(first, first + length / page_time)},
                    {.think = page_time, .ahead = 2});
}

}  // namespace pagewarm::race
