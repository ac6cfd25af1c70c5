#include "readahead/formats/sliced.h"

#include <gmock/gmock.h>

#include <map>

namespace pagewarm::formats {
namespace {

using naming::Medium;

constexpr std::uint64_t mib = 1 << 20, gib = 1 << 30;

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
