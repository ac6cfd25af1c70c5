#include <gmock/gmock.h>
#include <poll.h>

#include <fstream>

#include "tests/support/archive_maker.h"
#include "tests/support/daemon.h"

// A reply that reaches its length is one version of a sound page, and a 304 is the version that the client has.
namespace pagewarm::support {
namespace {

namespace fs = std::filesystem;
using testing::HasSubstr;

class RightBytes : public testing::TestWithParam<std::size_t> {
 protected:
  /// In place, and with its time put back, as `cp -p` does.
  static void overwrite(const fs::path& file, const std::string& bytes) {
    const fs::file_time_type time = fs::last_write_time(file);
    std::fstream(file, std::ios::in | std::ios::out | std::ios::binary) << bytes;
    fs::last_write_time(file, time);
  }

  static bool passes_for_whole(const Reply& reply) { return reply.complete && reply.status / 100 == 2; }

  const std::string first_ = page_bytes("first", GetParam()), second_ = page_bytes("second", GetParam());
  Scratch scratch_;
  const fs::path library_ = make_library(scratch_ / "library");
  Daemon daemon_{{.library = library_}};
};

TEST_P(RightBytes, APageOverwrittenOnItsWayIsNeverAMixture) {
  write_file(library_ / "A/1/9.jpg", first_);
  HttpClient client(Socket(daemon_.port(), 8 << 10));
  client.send({.target = "/files/A/1/9.jpg"});
  pollfd begun{.fd = client.socket().descriptor(), .events = POLLIN};
  ASSERT_EQ(poll(&begun, 1, static_cast<int>(to_ms(patience))), 1);
  overwrite(library_ / "A/1/9.jpg", second_);
  const Reply reply = client.receive();
  EXPECT_TRUE(!reply.complete || reply.body == first_);
}

TEST_P(RightBytes, AStoredPageWithOneWrongBitCannotBeHadWholeOrInParts) {
  std::string zip = make_zip({{"1.jpg", first_}, {"2.jpg", second_}});
  zip[100] ^= 1;
  write_file(library_ / "A/3.cbz", zip);
  const Reply whole = daemon_.get("/files/A/3.cbz/1.jpg");
  EXPECT_FALSE(passes_for_whole(whole));
  EXPECT_TRUE(whole.status == 200 || whole.body.find("checksum") != std::string::npos);
  EXPECT_THAT(daemon_.get("/files/A/3.cbz/1.jpg", {{"Range", "bytes=-10"}}).body, HasSubstr("checksum"));

  EXPECT_TRUE(daemon_.get("/files/A/3.cbz/2.jpg").body == second_);
  EXPECT_TRUE(daemon_.get("/files/A/3.cbz/2.jpg", {{"Range", "bytes=500-"}}).body == second_.substr(500));
  EXPECT_EQ(daemon_.get("/files/A/3.cbz/2.jpg", {{"Range", "bytes=5-9"}}).body, second_.substr(5, 5));
}

TEST_P(RightBytes, AFileThatKeepsItsSizeAndTimeStillGetsNewValidators) {
  write_file(library_ / "A/1/9.jpg", first_);
  fs::last_write_time(library_ / "A/1/9.jpg", fs::file_time_type::clock::now() - 24h);
  const Reply before = daemon_.get("/files/A/1/9.jpg");
  EXPECT_EQ(before.header("Cache-Control"), "private, no-cache");
  overwrite(library_ / "A/1/9.jpg", second_);
  for (const Headers& condition : {Headers{{"If-None-Match", before.header("ETag")}},
                                   Headers{{"If-Modified-Since", before.header("Last-Modified")}},
                                   Headers{{"If-Range", before.header("ETag")}, {"Range", "bytes=5-"}}}) {
    EXPECT_TRUE(daemon_.get("/files/A/1/9.jpg", condition).body == second_) << condition.begin()->first;
  }
  EXPECT_TRUE(eventually([&] {
    const std::string date = daemon_.get("/files/A/1/9.jpg").header("Last-Modified");
    return daemon_.get("/files/A/1/9.jpg", {{"If-Modified-Since", date}}).status == 304;
  }));
}

TEST_P(RightBytes, AnArchiveThatKeepsItsSizeAndTimeIsNotCutByItsOldDirectory) {
  write_file(library_ / "A/3.cbz", make_zip({{"1.jpg", first_}, {"2.jpg", "short"}}));
  ASSERT_TRUE(daemon_.get("/files/A/3.cbz/1.jpg").body == first_);
  overwrite(library_ / "A/3.cbz", make_zip({{"1.jpg", "short"}, {"2.jpg", second_}}));
  EXPECT_EQ(daemon_.get("/files/A/3.cbz/1.jpg").body, "short");
  EXPECT_TRUE(daemon_.get("/files/A/3.cbz/2.jpg").body == second_);
}

INSTANTIATE_TEST_SUITE_P(Bytes, RightBytes, testing::Values(20'000, 900'000, 5'000'000));

}  // namespace
}  // namespace pagewarm::support
