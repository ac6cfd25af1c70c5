#include "tests/race/playback.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <poll.h>
#include <sys/stat.h>

#include <algorithm>
#include <stdexcept>
#include <vector>

#include "base/text.h"
#include "tests/race/waiting.h"
#include "tests/support/process.h"
#include "tests/support/scratch.h"

namespace pagewarm::race {
namespace {

/// `options` is split at its spaces, and each "FILE" in it is the next of `files`.
support::Arguments ffmpeg(std::string_view options, const std::vector<std::filesystem::path>& files) {
  support::Arguments command{"ffmpeg", "-nostdin", "-y", "-v", "error"};
  auto file = files.begin();
  for (const std::string_view word : split(options, ' '))
    command.emplace_back(word == "FILE" ? file++->string() : std::string(word));
  return command;
}

void run_to_end(const support::Arguments& command) {
  support::Process process(command);
  if (process.wait(5min) != 0) throw std::runtime_error("ffmpeg failed: " + process.err());
}

/// False if the player has ended first.
bool take(int pipe, std::span<char> out, support::Process& player) {
  while (!out.empty()) {
    stop_if_interrupted();
    pollfd wanted{pipe, POLLIN, 0};
    const ssize_t got = poll(&wanted, 1, 250) == 1 ? read(pipe, out.data(), out.size()) : 0;
    if (got <= 0 && player.status()) return false;
    out = out.subspan(std::max<ssize_t>(got, 0));
  }
  return true;
}

}  // namespace

void Viewer::got_a_piece(TimePoint now) {
  waited_ += std::max<Duration>(now - runs_dry_at_, 0s);
  if (!first_wait_) first_wait_ = waited_;
  runs_dry_at_ = std::max(runs_dry_at_, now) + piece;
}

void write_episode(const std::filesystem::path& file) {
  const support::Scratch scratch;
  std::filesystem::create_directories(file.parent_path());
  run_to_end(
      ffmpeg("-f lavfi -i anoisesrc -f lavfi -i color=gray:s=320x180:r=25,noise=alls=100:allf=t -c:v mpeg4 -b:v 4M "
             "-g 50 -c:a aac -t 4 FILE",
             {scratch / "clip.mkv"}));
  run_to_end(ffmpeg(fmt::format("-stream_loop {} -i FILE -c copy FILE", episode_length / 4s - 1),
                    {scratch / "clip.mkv", file}));
}

Waits play(std::span<const Stretch> stretches) {
  std::vector<char> piece(std::filesystem::file_size(stretches.front().episode) / (episode_length / Viewer::piece));
  Viewer viewer(Clock::now());
  for (const auto& [episode, from, length] : stretches) {
    const support::Scratch scratch;
    const std::filesystem::path name = scratch / "pipe";
    const Descriptor pipe(mkfifo(name.c_str(), 0600) == 0 ? open(name.c_str(), O_RDWR | O_CLOEXEC) : -1);
    if (!pipe) throw std::runtime_error("cannot make a pipe for ffmpeg");
    support::Process player(
        ffmpeg(fmt::format("-ss {} -i FILE -c copy -f nut FILE", to_seconds(from)), {episode, name}));
    for (Duration played{}; played < length; played += Viewer::piece) {
      rest(viewer.runs_dry_at() - Viewer::buffer - Clock::now());
      if (take(pipe.get(), piece, player)) {
        viewer.got_a_piece(Clock::now());
      } else if (player.status() != 0 || played + Viewer::buffer < length) {
        throw std::runtime_error("ffmpeg ended early: " + player.err());
      }
    }
    rest(viewer.runs_dry_at() - Clock::now());
  }
  return viewer.waits();
}

}  // namespace pagewarm::race
