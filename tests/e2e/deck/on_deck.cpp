#include "tests/e2e/deck/on_deck.h"

#include <map>
#include <stdexcept>

#include "base/text.h"

namespace pagewarm::support {

void ffmpeg(std::string_view arguments, std::initializer_list<std::filesystem::path> paths) {
  Arguments all{"ffmpeg", "-nostdin", "-v", "error"};
  const auto* path = paths.begin();
  for (const std::string_view word : split(arguments, ' ')) {
    if (!word.empty()) all.emplace_back(word == "{}" ? (path++)->native() : word);
  }
  if (const Outcome outcome = run(all); outcome.status != 0) throw std::runtime_error("ffmpeg: " + outcome.err);
}

void make_recording(const std::filesystem::path& file, int seconds, std::string_view muxing) {
  const std::map<std::string, std::string> sound_codecs{{".mp3", "libmp3lame -q:a 2"}, {".flac", "flac"},
                                                        {".ogg", "libvorbis -q:a 6"},  {".m4b", "aac -f mp4"},
                                                        {".mka", "ac3 -b:a 192k"},     {".ac3", "ac3 -b:a 192k"}};
  constexpr std::string_view picture = "-f lavfi -i color=s=96x64:r=10,noise=alls=60:allf=t";
  std::filesystem::create_directories(file.parent_path());
  const auto codec = sound_codecs.find(file.extension());
  // Repeating a clip is far quicker than encoding, but FLAC's frames carry their own numbers.
  if (file.extension() == ".flac")
    return ffmpeg(
        fmt::format(
            "-f lavfi -i anoisesrc=r=8000:seed=1:d={},volume=abs(sin(t/9))*t/900:eval=frame -sample_fmt s16 {{}}",
            seconds),
        {file});
  const Scratch scratch;
  const std::filesystem::path clip = scratch / "clip.mkv";
  ffmpeg(codec != sound_codecs.end()
             ? fmt::format("-f lavfi -i anoisesrc=seed=1 -t 4 -c:a {} -f matroska {{}}", codec->second)
             : fmt::format("{} -f lavfi -i anoisesrc=seed=1 -t 4 -c:v libx264 -g 20 -b:v 150k -c:a ac3 -b:a 48k {{}}",
                           picture),
         {clip});
  ffmpeg(fmt::format("-stream_loop -1 -i {{}} -t {} -c copy {} {{}}", seconds, muxing), {clip, file});
}

testing::AssertionResult starts_from_memory(SlowNas& nas, const std::string& file, int seconds,
                                            std::string_view options) {
  posix_fadvise(open_file(nas.path() / file).get(), 0, 0, POSIX_FADV_DONTNEED);
  nas.forget_operations();
  ffmpeg(fmt::format("{} -ss {} -i {{}} -t 3 -map 0 -c copy -f null -", options, seconds), {nas.path() / file});
  const std::vector<Operation> reads = nas.operations("read");
  const auto cold = std::ranges::find(reads, file, &Operation::path);
  if (cold == reads.end()) return testing::AssertionSuccess();
  return testing::AssertionFailure() << file << " at " << seconds << " s was read from the NAS at " << cold->offset;
}

void write_script(const std::filesystem::path& file, const std::string& commands) {
  write_file(file, "#!/bin/sh\n" + commands + "\n");
  permissions(file, std::filesystem::perms::owner_all);
}

testing::AssertionResult deck_comes_to(const Daemon& daemon, std::vector<std::string> places) {
  std::ranges::sort(places);
  std::vector<std::string> found;
  const auto is_so = [&] {
    found.clear();
    for (const api::PlaceStatus& place : status_of(daemon).deck) {
      if (place.source == "arrived") continue;
      const bool is_held = place.held > 0 && !place.problem;
      found.push_back(place.chapter + (is_held ? fmt::format(" page {}", place.page) : " not held"));
    }
    std::ranges::sort(found);
    return found == places;
  };
  if (eventually(is_so)) return testing::AssertionSuccess();
  return testing::AssertionFailure() << "the deck is\n" << daemon.command({"deck"}).out;
}

}  // namespace pagewarm::support
