#include <gmock/gmock.h>

#include "tests/support/json.h"
#include "tests/support/skip.h"

namespace pagewarm::support {
namespace {

using testing::HasSubstr;

class Serving : public testing::Test {
 protected:
  Scratch scratch_;
  std::filesystem::path library_ = make_library(scratch_ / "library");
  Daemon daemon_{{.library = library_}};
};

TEST_F(Serving, FilesOfEverySizeArriveWholeOnOneConnection) {
  HttpClient client(daemon_.port());
  for (const std::size_t size : {0, 5, 65'537, 1 << 20, 3'500'001}) {
    const std::string name = std::to_string(size) + ".png";
    const std::string bytes = page_bytes(name, size + 4).substr(4);
    write_file(library_ / "A/1" / name, bytes);
    const Reply reply = client.get("/files/A/1/" + name);
    EXPECT_EQ(reply.status, 200);
    EXPECT_EQ(reply.header("Content-Type"), "image/png");
    EXPECT_TRUE(reply.body == bytes) << size;
  }
}

TEST_F(Serving, HeadRangesAndEtags) {
  const std::string page = "/files/A/1/001.jpg";
  const std::string bytes = read_file(library_ / "A/1/001.jpg");
  const Reply head = daemon_.fetch({.method = "HEAD", .target = page});
  EXPECT_EQ(head.header("Content-Length"), std::to_string(bytes.size()));
  EXPECT_EQ(daemon_.get(page, {{"If-None-Match", head.header("ETag")}}).status, 304);

  const Reply part = daemon_.get(page, {{"Range", "bytes=5000-5009"}});
  EXPECT_EQ(part.status, 206);
  EXPECT_EQ(part.body, bytes.substr(5000, 10));
  const Reply outside = daemon_.get(page, {{"Range", "bytes=999999-"}});
  EXPECT_EQ(outside.status, 416);
  EXPECT_EQ(outside.header("Content-Range"), "bytes */" + std::to_string(bytes.size()));

  write_file(library_ / "A/1/001.jpg", "replaced");
  EXPECT_EQ(daemon_.get(page, {{"If-None-Match", head.header("ETag")}}).body, "replaced");
}

TEST_F(Serving, NoPathLeavesTheLibrary) {
  write_file(scratch_ / "outside.jpg", "secret");
  write_file(library_ / ".hidden/1.jpg", "secret");
  std::filesystem::create_symlink(scratch_.path(), library_ / "link");
  for (const char* path : {"../outside.jpg", "%2e%2e/outside.jpg", "A/..%2f..%2foutside.jpg", "%252e%252e/outside.jpg",
                           "link/outside.jpg", ".hidden/1.jpg", "A/1/001.jpg%00", "..%5coutside.jpg", "A", ""}) {
    const Reply reply = daemon_.get(std::string("/files/") + path);
    EXPECT_THAT(reply.status, testing::AnyOf(400, 404)) << path;
    EXPECT_TRUE(json_of(reply).contains("error")) << path;
  }
  EXPECT_EQ(daemon_.get("/api/list/link").status, 404);
}

TEST_F(Serving, ALibraryFileCannotRunAsAPage) {
  write_file(library_ / "notes.html", "<script>alert(1)</script>");
  const Reply reply = daemon_.get("/files/notes.html");
  EXPECT_EQ(reply.header("Content-Security-Policy"), "sandbox");
  EXPECT_EQ(reply.header("X-Content-Type-Options"), "nosniff");
}

TEST_F(Serving, ListingsAreInReadingOrderAndEveryUrlFetches) {
  const std::vector<std::string> names{"2 caf\xE9.jpg", "9 100% #?+.jpg", "10 \"\n.jpg"};
  for (const std::string& name : names) write_file(library_ / "B/9 \xFF" / name, name);
  make_chapter(library_ / "B/10", 1);

  const Json series = json_of(daemon_.get("/api/list/B/"));
  EXPECT_EQ(series["entries"][0]["name"], "9 \uFFFD");
  EXPECT_EQ(series["entries"][0]["type"], "chapter");
  const Json chapter = json_of(daemon_.get(series["entries"][0]["url"]));
  EXPECT_EQ(chapter["next"], "B/10");
  ASSERT_EQ(chapter["entries"].size(), names.size());
  for (std::size_t at = 0; at < names.size(); ++at) {
    EXPECT_EQ(chapter["entries"][at]["size"], names[at].size());
    EXPECT_EQ(daemon_.get(chapter["entries"][at]["url"]).body, names[at]);
  }
  EXPECT_EQ(json_of(daemon_.get(chapter["nextUrl"]))["next"], nullptr);
}

TEST_F(Serving, AWrongPositionIsRefusedWithAnExample) {
  const std::string deep = R"({"path": "A/1", "x": )" + std::string(40, '[') + std::string(40, ']') + "}";
  for (const std::string& body : {std::string("A/1"), std::string("{}"), std::string(R"({"path": 7})"), deep}) {
    const Reply reply = daemon_.post("/api/ahead", body);
    EXPECT_EQ(reply.status, 400) << body;
    EXPECT_THAT(reply.body, HasSubstr("expected"));
  }
}

TEST_F(Serving, ASecondDaemonOnTheSameDataIsRefused) {
  const Outcome second = run({program("pagewarmd"), "--library", library_, "--data", daemon_.data()});
  EXPECT_EQ(second.status, 1);
  EXPECT_THAT(second.err, HasSubstr("another pagewarmd"));
}

TEST(Starting, DataInsideTheLibraryIsRefused) {
  const Scratch library;
  EXPECT_EQ(run({program("pagewarmd"), "--library", library.path(), "--data", library / "data"}).status, 2);
  EXPECT_TRUE(std::filesystem::is_empty(library.path()));
}

TEST(Starting, PermissionErrorsNameTheIds) {
  NEEDS_ROOT();
  const Scratch scratch;
  const auto library = make_library(scratch / "library");
  const Outcome refused = run({program("pagewarmd"), "--library", library, "--data", scratch.path()}, {.user = 1234});
  EXPECT_EQ(refused.status, 1);
  EXPECT_THAT(refused.err, HasSubstr("running as uid 1234, gid 1234; the folder belongs to uid 0"));

  std::filesystem::permissions(library / "A/1/002.jpg", std::filesystem::perms::owner_read);
  const Daemon daemon({.library = library, .user = 1234});
  EXPECT_EQ(daemon.get("/files/A/1/001.jpg").body, read_file(library / "A/1/001.jpg"));
  EXPECT_THAT(daemon.get("/files/A/1/002.jpg").body, HasSubstr("uid 1234, gid 1234; the file belongs to uid 0"));
}

}  // namespace
}  // namespace pagewarm::support
