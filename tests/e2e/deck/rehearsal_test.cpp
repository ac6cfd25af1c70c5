#include "readahead/formats/rehearsal.h"

#include <sys/inotify.h>

#include "readahead/formats/rehearsal_protocol.h"
#include "readahead/storage/cache_helper.h"
#include "readahead/storage/extents.h"
#include "readahead/storage/system_storage.h"
#include "tests/e2e/deck/on_deck.h"
#include "tests/support/fake_storage.h"

namespace pagewarm::support {
namespace {

namespace protocol = formats::rehearsal;
using storage::Extent;
using testing::HasSubstr;

constexpr std::string_view jellyfins_probe = "-probesize 1G -analyzeduration 200M";

Result<std::unique_ptr<formats::Player>> rehearse(storage::Storage& storage, const std::string& name,
                                                  formats::RehearsalOptions options = {program("pagewarm-rehearse")}) {
  return formats::rehearse(name, storage.open(path_of(name)).value(), std::move(options));
}

struct Container {
  std::string name, extension, muxing;
};

void PrintTo(const Container& container, std::ostream* out) { *out << container.name; }

class RehearsalOf : public testing::TestWithParam<Container> {};

TEST_P(RehearsalOf, CoversWhatFfmpegReads) {
  NEEDS_FUSE();
  NEEDS_PROGRAM("ffmpeg");
  constexpr int length = 600, later = 400;
  SlowNas nas;
  const std::string name = "a." + GetParam().extension;
  make_recording(nas.source() / name, length, GetParam().muxing);
  storage::SystemStorage storage({.folders = {nas.path()}});
  storage::CacheHelper helper(storage, program("pagewarmd"));
  const std::shared_ptr<storage::File> file = storage.open(path_of(name)).value();
  ASSERT_FALSE(starts_from_memory(nas, name, 0));

  for (const int at : {0, later}) {
    const auto player = rehearse(storage, name).value();
    EXPECT_NEAR(player->duration(), length, 6);
    std::vector<Extent> extents = player->opening();
    formats::Player::Played played;
    for (const auto& [from, to] : {std::pair(at - 5, at), {at, at + 10}}) {
      played = player->play(from, to).value();
      extents.insert(extents.end(), played.extents.begin(), played.extents.end());
    }
    storage::HeldPages held;
    for (const Extent& extent : storage::merged(extents))
      ASSERT_TRUE(file->warm(extent) && helper.hold(*file, extent, held));
    EXPECT_TRUE(starts_from_memory(nas, name, at));
    EXPECT_TRUE(starts_from_memory(nas, name, at, jellyfins_probe));
    EXPECT_TRUE(at == 0 || starts_from_memory(nas, name, at + 1));
    // The whole file would cover it too.
    EXPECT_FALSE(starts_from_memory(nas, name, length - 100));
    EXPECT_NEAR(player->time_at(played.offset).value(), at, 5);
  }
}

INSTANTIATE_TEST_SUITE_P(Each, RehearsalOf,
                         testing::Values(Container{"Mp4", "mp4"},
                                         Container{"FragmentedMp4", "mp4", "-movflags delay_moov -frag_duration 60M"},
                                         Container{"Mkv", "mkv"}, Container{"Ts", "ts"}, Container{"Mp3", "mp3"},
                                         Container{"Flac", "flac"}, Container{"Ogg", "ogg"},
                                         Container{"M4b", "m4b", "-f mp4"}));

class Rehearsal : public testing::Test {
 protected:
  std::string refusal(const std::string& name, formats::RehearsalOptions options = {program("pagewarm-rehearse")}) {
    const auto player = rehearse(storage_, name, std::move(options));
    if (player) return "none";
    return player.error().fault == Fault::broken ? player.error().message : "not as broken";
  }

  const Scratch library_;
  storage::SystemStorage storage_{{.folders = {library_.path()}}};
};

TEST_F(Rehearsal, OfAPlaylistOpensNoOtherFile) {
  NEEDS_PROGRAM("ffmpeg");
  const std::string other = library_ / "other/a.ts";
  make_recording(other, 4);
  const Descriptor opens(inotify_init1(IN_NONBLOCK | IN_CLOEXEC));
  ASSERT_GE(inotify_add_watch(opens.get(), other.c_str(), IN_OPEN), 0);
  const auto was_opened = [&] {
    std::array<char, 4096> events;
    return read(opens.get(), events.data(), events.size()) > 0;
  };
  write_file(library_ / "hls.mkv", "#EXTM3U\n#EXT-X-TARGETDURATION:4\n#EXTINF:4,\n" + other + "\n#EXT-X-ENDLIST\n");
  write_file(library_ / "concat.mkv", "ffconcat version 1.0\nfile " + other + "\nfile other/a.ts\n");
  write_file(library_ / "safe.mkv", "ffconcat version 1.0\nfile other/a.ts\n");
  for (const char* name : {"hls.mkv", "concat.mkv", "safe.mkv"})
    EXPECT_THAT(refusal(name), HasSubstr("no video or audio"));
  EXPECT_FALSE(was_opened());
  ffmpeg("-i {} -c copy -f null -", {library_ / "safe.mkv"});
  EXPECT_TRUE(was_opened());
}

TEST_F(Rehearsal, OfWhatIsNoRecordingOrIsTooMuchSaysSo) {
  NEEDS_PROGRAM("ffmpeg");
  for (const std::string extension : {"mkv", "mp4", "ts", "mp3", "flac", "ogg"}) {
    write_file(library_ / ("noise." + extension), page_bytes("noise", 200 << 10).substr(100));
    EXPECT_THAT(refusal("noise." + extension), HasSubstr("cannot tell what playing noise." + extension));
  }
  make_recording(library_ / "long.ts", 100);
  EXPECT_THAT(refusal("long.ts", {.program = program("pagewarm-rehearse"), .max_bytes = 1 << 20}),
              HasSubstr("over 1 MB"));
}

TEST_F(Rehearsal, TellsAHelperThatCannotStartFromOneThatFailsOnAFile) {
  write_file(library_ / "a.mkv", "film");
  const std::string helper = library_ / "helper";
  const auto refusal_by = [&](const std::string& commands, std::chrono::seconds patience = 30s) {
    write_script(helper, commands);
    return refusal("a.mkv", {.program = helper, .patience = patience});
  };
  EXPECT_THAT(refusal("a.mkv", {helper}), HasSubstr(helper + " is missing"));
  write_file(helper, "not a program");
  EXPECT_THAT(refusal("a.mkv", {helper}), HasSubstr("does not start"));
  EXPECT_THAT(refusal_by("exit 127"), HasSubstr("does not start"));

  // A message is a count of words, and then the words.
  const auto saying = [&](std::vector<std::uint64_t> words) {
    write_file(library_ / "said", {reinterpret_cast<const char*>(words.data()), words.size() * sizeof words[0]});
    return fmt::format("/bin/cat '{}' >&0\n", (library_ / "said").native());
  };
  const std::string waiting = "exec /bin/cat >/dev/null";
  EXPECT_THAT(refusal_by(saying({1, protocol::ready}) + "exit 1"), HasSubstr("hung or crashed on it"));
  EXPECT_THAT(refusal_by(saying({1, protocol::ready, 3, protocol::read, 2, 3}) + waiting),
              HasSubstr("hung or crashed on it"));
  // On a busy machine it may use up so little patience before it has said a word.
  EXPECT_TRUE(eventually([&] {
    return refusal_by(saying({1, protocol::ready}) + waiting, 1s).find("hung or crashed on it") != std::string::npos;
  }));
  EXPECT_TRUE(eventually([] { return children_of(getpid()).empty(); }));
}

}  // namespace
}  // namespace pagewarm::support
