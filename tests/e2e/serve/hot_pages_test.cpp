#include <gmock/gmock.h>

#include "tests/support/json.h"

namespace pagewarm::support {
namespace {

/// A page on each side of the size at which a copy moves to a memfd.
class HotPage : public testing::TestWithParam<std::size_t> {
 protected:
  HotPage() { write_file(file_, bytes_); }

  /// Asks until the daemon sends the page without reading it.
  [[nodiscard]] Reply from_its_copy(const Headers& headers = {}) {
    const auto reads = [&] { return json_of(client_.get("/api/status"))["readCalls"]; };
    Reply reply;
    EXPECT_TRUE(eventually([&] {
      for (int each = 0; each < 10; ++each) client_.get(url_, {{"Range", "bytes=0-0"}});
      const Json before = reads();
      reply = client_.get(url_, headers);
      return reads() == before;
    }));
    return reply;
  }

  Scratch scratch_;
  const std::filesystem::path library_ = make_library(scratch_ / "library"), file_ = library_ / "A/1/hot.jpg";
  const std::string url_ = "/files/A/1/hot.jpg", bytes_ = page_bytes("hot", GetParam());
  Daemon daemon_{{.library = library_, .flags = {"--no-read-ahead"}}};
  HttpClient client_{daemon_.port()};
};

TEST_P(HotPage, ArrivesWholeAndInRanges) {
  const Reply first = client_.get(url_), whole = from_its_copy();
  EXPECT_TRUE(whole.body == bytes_);
  for (const char* name : {"ETag", "Content-Type", "Content-Security-Policy"}) {
    EXPECT_EQ(whole.header(name), first.header(name));
  }
  const Reply part = from_its_copy({{"Range", "bytes=5000-5009"}});
  EXPECT_EQ(part.status, 206);
  EXPECT_EQ(part.body, bytes_.substr(5000, 10));
}

TEST_P(HotPage, FollowsItsFile) {
  std::ignore = from_its_copy();
  const std::string newer = page_bytes("newer", GetParam() + 1);
  write_file(scratch_ / "newer", newer);
  std::filesystem::rename(scratch_ / "newer", file_);
  ASSERT_TRUE(eventually([&] { return client_.get(url_).body == newer; }));
  EXPECT_TRUE(from_its_copy().body == newer);

  std::filesystem::remove(file_);
  EXPECT_TRUE(eventually([&] { return client_.get(url_).status == 404; }));
}

INSTANTIATE_TEST_SUITE_P(Bytes, HotPage, testing::Values(20'000, 600'000));

}  // namespace
}  // namespace pagewarm::support
