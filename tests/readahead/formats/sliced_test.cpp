#include "readahead/formats/sliced.h"

#include <gmock/gmock.h>

#include <algorithm>
#include <map>
#include <string>

#include "readahead/formats/containers.h"

namespace pagewarm::formats {
namespace {

using namespace std::string_literals;
using naming::Medium;
using storage::Extent;
using testing::ElementsAre;

constexpr std::uint64_t mib = 1 << 20, gib = 1 << 30;

std::string little_end(std::uint64_t value, int bytes) {
  std::string out;
  for (int at = 0; at < bytes; ++at) out += static_cast<char>(value >> (8 * at));
  return out;
}

std::string big_end(std::uint64_t value, int bytes) {
  const std::string reversed = little_end(value, bytes);
  return {reversed.rbegin(), reversed.rend()};
}

/// A file of any size, which is zeros but for some runs.
class Opening : public testing::Test {
 protected:
  /// Adds `head` and then `zeros` at the end, and gives where they lie.
  Extent append(const std::string& head, std::uint64_t zeros = 0) {
    runs[size] = head;
    const Extent added{size, head.size() + zeros};
    size = added.end();
    return added;
  }

  Result<std::string> read(Extent extent) {
    ++reads;
    std::string bytes(extent.length, '\0');
    for (const auto& [offset, run] : runs) {
      for (std::uint64_t at = std::max(offset, extent.offset); at < std::min(offset + run.size(), extent.end()); ++at) {
        bytes[at - extent.offset] = run[at - offset];
      }
    }
    return bytes;
  }

  std::vector<Extent> opening(Medium medium = Medium::video) {
    reads = 0;
    return opening_of(medium, size, std::bind_front(&Opening::read, this)).value();
  }

  /// It has all of `wanted`, and under 16 MiB besides.
  void expect_opening_to_be(std::initializer_list<Extent> wanted, Medium medium = Medium::video) {
    const std::vector<Extent> found = opening(medium);
    std::uint64_t allowed = 16 * mib, total = 0;
    for (const Extent& one : wanted) {
      const auto holds_it = [&](const Extent& range) { return range.offset <= one.offset && one.end() <= range.end(); };
      EXPECT_TRUE(std::ranges::any_of(found, holds_it)) << one.length << " bytes at " << one.offset;
      allowed += one.length;
    }
    for (const Extent& range : found) total += range.length;
    EXPECT_LT(total, allowed);
  }

  /// As much as ffmpeg may probe.
  static Extent start_of(Extent streams) { return {streams.offset, 5'500'000}; }

  Extent box(const char* type, std::uint64_t body) {
    return append(big_end(1, 4) + type + big_end(16 + body, 8), body);
  }
  Extent chunk(const std::string& type, const std::string& head, std::uint64_t zeros = 0) {
    return append(type + little_end(head.size() + zeros, 4) + head, zeros);
  }
  static std::string element(std::uint64_t id, int id_bytes, const std::string& body, std::uint64_t zeros = 0) {
    return big_end(id, id_bytes) + '\1' + big_end(body.size() + zeros, 7) + body;
  }
  Extent section(std::uint32_t id, std::uint64_t zeros) { return append(element(id, 4, "", zeros), zeros); }
  static std::string seek_head(std::uint32_t id, std::uint64_t position) {
    const std::string entry = element(0x53ab, 2, big_end(id, 4)) + element(0x53ac, 2, big_end(position, 8));
    return element(0x114d9b74, 4, element(0x4dbb, 2, entry));
  }

  std::map<std::uint64_t, std::string> runs;
  std::uint64_t size = 0;
  std::size_t reads = 0;
};

TEST_F(Opening, OfAnMp4HasItsIndexAfterTheStreams) {
  box("ftyp", 16);
  const Extent streams = box("mdat", 60 * gib), index = box("moov", 30 * mib);
  box("free", 50 * mib);
  expect_opening_to_be({start_of(streams), index});
  EXPECT_LE(reads, 2);
}

TEST_F(Opening, OfAnMp4HasTheStreamsThatFollowALargeIndex) {
  box("ftyp", 16);
  const Extent index = box("moov", 30 * mib);
  box("free", 50 * mib);
  expect_opening_to_be({index, start_of(box("mdat", gib))});
}

TEST_F(Opening, OfMatroskaHasItsFontsAndAllThatItsSeekHeadsList) {
  constexpr std::uint32_t cues_id = 0x1c53bb6b;
  append(element(0x1a45dfa3, 4, ""));
  const std::uint64_t segment = append(big_end(0x18538067, 4) + '\xff').end();
  const Extent first_list = append(seek_head(0, 0));
  const Extent fonts = section(0x1941a469, 40 * mib), streams = section(0x1f43b675, 20 * gib);
  const Extent cues = section(cues_id, 9 * mib);
  section(0x1f43b675, gib);
  const Extent second_list = append(seek_head(cues_id, cues.offset - segment), 50 * mib);
  runs[first_list.offset] = seek_head(0x114d9b74, second_list.offset - segment);
  expect_opening_to_be({fonts, start_of(streams), cues, {second_list.offset, 100}});
  EXPECT_LE(reads, 4);
}

TEST_F(Opening, OfAnAviHasItsOldIndexAndTheOnesThatItsHeaderLists) {
  const Extent listed{3 * gib, 2 * mib};
  const std::string list = little_end(4, 4) + little_end(1, 4) + std::string(16, '\0') + little_end(listed.offset, 8) +
                           little_end(listed.length, 8);
  append("RIFF\0\0\0\0AVI "s);
  chunk("LIST", "hdrlindx" + little_end(list.size(), 4) + list);
  const Extent streams = chunk("LIST", "movi", gib + 1);
  append("", 1);
  const Extent index = chunk("idx1", "", 8 * mib);
  chunk("RIFF", "AVIX", 3 * gib);
  expect_opening_to_be({start_of(streams), index, listed});
}

TEST_F(Opening, OfAudioHasLargeCoversAndTheSoundAfterThem) {
  const Extent tag = append("ID3\4\0\0\x04\0\0\0"s, 8 * mib);
  append("fLaC");
  const Extent picture = append("\x86" + big_end(9 * mib, 3), 9 * mib);
  append("", gib);
  expect_opening_to_be({tag, picture, {picture.end(), 500'000}, {size - 100'000, 100'000}}, Medium::audio);
}

TEST_F(Opening, OfOggReachesPastItsHeaderPages) {
  const auto page = [&](std::int64_t position) {
    return append("OggS\0\0"s + little_end(position, 8) + std::string(12, '\0') + std::string(256, '\xff'),
                  255 * 255UL);
  };
  for (int count = 0; count < 40; ++count) page(-1);
  page(0);
  const Extent sound = page(960);
  append("", gib);
  expect_opening_to_be({{0, sound.offset + 500'000}}, Medium::audio);
}

TEST_F(Opening, OfWavPackHasTheTagAtItsEnd) {
  append("wvpk", gib);
  const Extent tag = append("", 5 * mib);
  append("APETAGEX" + little_end(2000, 4) + little_end(5 * mib + 32, 4), 16);
  expect_opening_to_be({tag}, Medium::audio);
}

TEST_F(Opening, OfAnUnfinishedOrUnknownFileIsItsHeadAndTail) {
  box("ftyp", 16);
  box("mdat", 60 * gib);
  size = gib;
  EXPECT_THAT(opening(), ElementsAre(Extent{0, 6 * mib + 32}, Extent{size - mib, mib}));
  runs.clear();
  EXPECT_THAT(opening(), ElementsAre(Extent{0, 6 * mib}, Extent{size - mib, mib}));
  size = 3;
  EXPECT_THAT(opening(), ElementsAre(Extent{0, 3}));
}

TEST_F(Opening, IsBoundedWhateverTheFileSays) {
  box("ftyp", 16);
  for (int count = 0; count < 500; ++count) box("uuid", gib);
  std::uint64_t total = 0;
  for (const Extent& range : opening()) total += range.length;
  EXPECT_LE(total, max_opening_bytes);
  EXPECT_LE(reads, max_container_reads);
}

TEST_F(Opening, PassesOnAFailureOfTheStorage) {
  const auto failing = [](Extent) -> Result<std::string> { return fail_errno(EIO, "read"); };
  EXPECT_EQ(opening_of(Medium::video, gib, failing).error().code, EIO);
  EXPECT_TRUE(opening_of(Medium::print, gib, failing));
}

TEST(Slices, CoverAFileOfAnySizeInFewAlignedPieces) {
  for (const auto& [medium, min_bytes] : std::map<Medium, std::uint64_t>{
           {Medium::print, 512 << 10}, {Medium::video, 512 << 10}, {Medium::audio, 32 << 10}}) {
    for (const std::uint64_t size : {min_bytes + 1, 128 * mib, 128 * mib + 1, 2 * gib + 1, 60 * gib + 7}) {
      const std::vector<Page> slices = slices_of(medium, size);
      EXPECT_LE(slices.size(), 4096);
      EXPECT_GE(slices.front().stored.length, min_bytes);
      std::uint64_t end = 0;
      for (const Page& slice : slices) end = slice.stored.offset == end && end % 4096 == 0 ? slice.stored.end() : 1;
      EXPECT_EQ(end, size);
    }
  }
}

}  // namespace
}  // namespace pagewarm::formats
