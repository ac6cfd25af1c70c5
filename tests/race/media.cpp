#include "tests/race/media.h"

#include <fmt/core.h>

#include <random>
#include <stdexcept>

#include "base/text.h"
#include "tests/support/archive_maker.h"
#include "tests/support/scratch.h"

namespace pagewarm::race {

support::Arguments ffmpeg_command(std::string_view options, const std::vector<std::string>& files) {
  support::Arguments command{"ffmpeg", "-nostdin", "-y", "-v", "error"};
  for (auto file = files.begin(); const std::string_view word : split(options, ' ')) {
    command.emplace_back(word == "FILE" ? *file++ : word);
  }
  return command;
}

void write_originals(const std::filesystem::path& folder) {
  const auto ffmpeg = [&](const std::string& options) {
    const support::Outcome outcome = support::run(ffmpeg_command(options, {}), {.folder = folder});
    if (outcome.status != 0) throw std::runtime_error("ffmpeg failed: " + outcome.err);
  };
  constexpr Duration clip = 10s;
  ffmpeg("-f lavfi -i anoisesrc -t 10 -ac 2 -b:a 64k sound.aac");
  for (const int mbit : {2, 4, 6}) {
    ffmpeg(
        fmt::format("-f lavfi -i color=gray:s=320x180:r=25:d=10,noise=alls=100:allf=t -c:v libx264 -preset ultrafast "
                    "-level 4 -g 50 -b:v {0}M -maxrate {0}M -bufsize 1M -x264-params stitchable=1 {0}.mp4",
                    mbit));
  }
  // The bitrate varies from scene to scene, so a share of the time is only roughly that share of the bytes.
  std::string scenes, sound;
  std::mt19937 random(1);
  for (Duration at{}; at < length_of("title.mkv"); at += clip)
    scenes += fmt::format("file {}.mp4\n", 2 + random() % 3 * 2);
  for (Duration at{}; at < length_of("title.m4b"); at += clip) sound += support::read_file(folder / "sound.aac");
  support::write_file(folder / "scenes", scenes);
  support::write_file(folder / "sound.aac", sound);
  ffmpeg(fmt::format("-i sound.aac -t {} -c copy title.m4b", length_of("title.m4b") / 1s));
  for (const char* name : {"title.mkv", "title.mp4"}) {
    ffmpeg(
        fmt::format("-f concat -auto_convert 0 -i scenes -i title.m4b -t {} -c copy {}", length_of(name) / 1s, name));
  }
  support::write_file(folder / "title.cbz", support::make_zip(support::numbered_pages(60, 600 << 10)));
  for (const std::filesystem::path& file : std::filesystem::directory_iterator(folder)) {
    last_write_time(file, last_write_time(file) - 365 * 24h);
  }
}

}  // namespace pagewarm::race
