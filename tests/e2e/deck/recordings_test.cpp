#include "tests/e2e/deck/on_deck.h"

namespace pagewarm::support {
namespace {

namespace fs = std::filesystem;
using testing::HasSubstr;
using testing::Not;

/// Picture subtitles are megabytes long too.
void make_subtitles(const fs::path& file, int seconds) {
  std::string cues;
  for (int at = 0; at < seconds; ++at) {
    cues += fmt::format("{0}\n00:{1:02}:{2:02},000 --> 00:{1:02}:{2:02},900\n{3}\n\n", at + 1, at / 60, at % 60,
                        std::string(4000, 'a'));
  }
  const Scratch scratch;
  write_file(scratch / "cues.srt", cues);
  ffmpeg("-i {} -c copy -f matroska -cluster_time_limit 5000 {}", {scratch / "cues.srt", file});
}

TEST(RecordingsOnDeck, StartFromMemoryAtTheTimeThatWasNamed) {
  NEEDS_FUSE();
  NEEDS_PROGRAM("ffmpeg");
  SlowNas nas;
  make_recording(nas.source() / "Long/Long.mkv", 3900);
  for (const char* name : {"Film.mkv", "Film.de.mka", "Film.fr.ac3"}) make_recording(nas.source() / "Film" / name, 900);
  make_subtitles(nas.source() / "Film/Film.mks", 900);
  make_recording(nas.source() / "Book/CD 1/09.mp3", 120);
  fs::create_directory(nas.source() / "Book/CD 2");
  for (const char* name : {"CD 1/08.mp3", "CD 2/01.mp3", "CD 2/02.mp3"})
    fs::copy(nas.source() / "Book/CD 1/09.mp3", nas.source() / "Book" / name);
  make_recording(nas.source() / "Clip/Clip.mp4", 8);
  write_file(nas.source() / "Noise/Noise.mkv", page_bytes("noise", 1 << 20));
  // With no watching, ffmpeg is not read ahead for, and each read of the NAS is its own.
  const Daemon daemon({.library = nas.path(), .flags = {"--no-watch"}});
  const auto add = [&](const std::string& title, const std::string& at) {
    const Outcome outcome = daemon.command({"deck", "add", title, "--at", at});
    return outcome.out + outcome.err;
  };

  EXPECT_THAT(daemon.command({"deck", "add", "Noise"}).out,
              HasSubstr("cannot tell what playing Noise.mkv takes: it is damaged, or no video or audio"));
  EXPECT_THAT(add("Noise", "1"), HasSubstr("no video or audio"));
  EXPECT_THAT(add("Long", "2:00:00"), HasSubstr("Long/Long.mkv ends at 1:05:00"));

  EXPECT_THAT(add("Long", "1:02:03"), HasSubstr("Long/Long.mkv: 1:02:03, "));
  EXPECT_THAT(daemon.command({"deck", "add", "Long"}).out,
              AllOf(HasSubstr(": 1:02:03, "), Not(HasSubstr("Long.mkv: the"))));
  EXPECT_TRUE(starts_from_memory(nas, "Long/Long.mkv", 3723));
  EXPECT_FALSE(starts_from_memory(nas, "Long/Long.mkv", 2000));

  EXPECT_THAT(add("Film", "10:00"), HasSubstr("Film/Film.mkv: 10:00, "));
  for (const std::string name : {"Film.mkv", "Film.de.mka", "Film.fr.ac3", "Film.mks"})
    EXPECT_TRUE(starts_from_memory(nas, "Film/" + name, 600, "-copyts")) << name;
  for (const std::string name : {"Film.de.mka", "Film.mks"}) EXPECT_FALSE(starts_from_memory(nas, "Film/" + name, 800));

  EXPECT_THAT(add("Book/CD 1/09.mp3", "1:50"), HasSubstr("09.mp3: 1:50, "));
  EXPECT_TRUE(starts_from_memory(nas, "Book/CD 2/01.mp3", 0));
  EXPECT_FALSE(starts_from_memory(nas, "Book/CD 2/02.mp3", 0));

  EXPECT_THAT(daemon.command({"deck", "add", "Clip"}).out, HasSubstr("Clip/Clip.mp4: the start, "));
  const std::vector<api::PlaceStatus> deck = status_of(daemon).deck;
  EXPECT_EQ(deck.size(), 5);
  for (const api::PlaceStatus& place : deck) {
    EXPECT_EQ(place.problem.has_value(), place.series == "Noise") << place.chapter;
    EXPECT_TRUE(place.series != "Clip" || place.percent == 0);
  }
}

/// The daemon looks for its helper beside itself.
TEST(RecordingsOnDeck, AHelperThatIsMissingOrDiesCostsOnlyThemAndNoneHasAKey) {
  const Scratch scratch;
  fs::create_directory(scratch / "bin");
  for (const char* name : {"pagewarmd", "pagewarm"}) fs::copy(program(name), scratch / "bin");
  write_file(scratch / "library/Film/Film.mkv", "film");
  make_archives(scratch / "library/A", 1, 2);
  const Listener server;
  Daemon daemon({.library = scratch / "library",
                 .variables = {{"JELLYFIN_URL", server.url()},
                               {"JELLYFIN_KEY", "hush1"},
                               {"PLEX_URL", server.url()},
                               {"PLEX_KEY", "hush2"}},
                 .program = scratch / "bin/pagewarmd"});
  const auto doctor = [&] { return run({scratch / "bin/pagewarm", "doctor", "--data", daemon.data()}).out; };

  EXPECT_THAT(daemon.command({"deck", "add", "Film"}).out, HasSubstr("pagewarm-rehearse is missing"));
  EXPECT_THAT(doctor(), testing::ContainsRegex("warning +rehearse +video and audio are not held[^\n]*is missing"));

  write_script(scratch / "bin/pagewarm-rehearse",
               fmt::format("/usr/bin/env >>'{}'", (scratch / "environment").native()));
  EXPECT_THAT(daemon.command({"deck", "add", "Film"}).out, HasSubstr("pagewarm-rehearse does not start"));
  EXPECT_THAT(read_file(scratch / "environment"), AllOf(HasSubstr("PWD="), Not(HasSubstr("hush"))));
  EXPECT_THAT(doctor(), testing::ContainsRegex("warning +rehearse +[^\n]*does not start"));

  daemon.command({"deck", "add", "A"});
  EXPECT_TRUE(deck_comes_to(daemon, {"A/1.cbz page 1", "Film/Film.mkv not held"}));
  std::string environments;
  for (const pid_t helper : children_of(daemon.process().pid()))
    environments += read_file(fmt::format("/proc/{}/environ", helper));
  EXPECT_THAT(environments, AllOf(HasSubstr("PATH="), Not(HasSubstr("hush"))));
}

}  // namespace
}  // namespace pagewarm::support
