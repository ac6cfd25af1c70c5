#include <fcntl.h>
#include <poll.h>

#include "tests/e2e/faults/under_fault.h"
#include "tests/support/archive_maker.h"
#include "tests/support/skip.h"
#include "tests/support/slow_nas.h"

namespace pagewarm::support {
namespace {

enum class Change { replaced, deleted, truncated, overwritten };
enum class Holder { folder, archive };

/// A chapter of C whose first page another program changes.
class ChangingFile : public UnderFault, public testing::WithParamInterface<std::tuple<Change, Holder>> {
 protected:
  /// Returns the first page's bytes.
  std::string write_version(const std::filesystem::path& to, std::string_view version) const {
    const std::string bytes = page_bytes(version, 6 << 20);
    write_file(to, is_archive_ ? make_zip({{"1.jpg", bytes}, {"2.jpg"}}) : bytes);
    return bytes;
  }

  /// Returns the reply that the page gets from now on.
  Reply change(const std::filesystem::path& library, const std::string& old_bytes) const {
    const std::filesystem::path file = library / file_;
    if (change_ == Change::deleted) {
      std::filesystem::remove(file);
      return {.status = 404};
    }
    if (change_ == Change::truncated) {
      std::filesystem::resize_file(file, 4 << 20);
      return is_archive_ ? Reply{.status = 422} : Reply{.status = 200, .body = old_bytes.substr(0, 4 << 20)};
    }
    const std::filesystem::path written = change_ == Change::replaced ? library / ".draft" : file;
    const std::string bytes = write_version(written, "new");
    std::filesystem::rename(written, file);
    return {.status = 200, .body = bytes};
  }

  [[nodiscard]] testing::AssertionResult comes_to_answer(const Reply& expected) const {
    Reply reply;
    const bool did = eventually([&] {
      reply = daemon_->get("/files/" + chapter_ + "/1.jpg");
      return reply.status == expected.status && (reply.status != 200 || reply.body == expected.body);
    });
    if (did) return testing::AssertionSuccess();
    return testing::AssertionFailure() << "the last reply was " << reply.status << ", with " << reply.body.size()
                                       << " bytes" << (reply.status == 200 ? "" : ": " + reply.body);
  }

  const Change change_ = std::get<Change>(GetParam());
  const bool is_archive_ = std::get<Holder>(GetParam()) == Holder::archive;
  const std::string chapter_ = is_archive_ ? "C/1.cbz" : "C/1", file_ = is_archive_ ? chapter_ : "C/1/1.jpg";
};

TEST_P(ChangingFile, WhileItIsSentArrivesAsItWasOrVisiblyShort) {
  const std::string old_bytes = write_version(library_ / file_, "old");
  std::filesystem::last_write_time(library_ / file_, std::filesystem::file_time_type::clock::now() - 1h);
  start();
  HttpClient client(Socket(daemon_->port(), 64 << 10));
  client.send({.target = "/files/" + chapter_ + "/1.jpg"});
  pollfd begun{.fd = client.socket().descriptor(), .events = POLLIN};
  ASSERT_EQ(poll(&begun, 1, static_cast<int>(to_ms(patience))), 1);

  const Reply afterwards = change(library_, old_bytes);
  const Reply reply = client.receive();
  if (change_ == Change::replaced || change_ == Change::deleted) {
    EXPECT_TRUE(reply.complete && reply.body == old_bytes);
  } else {
    EXPECT_FALSE(reply.complete);
    EXPECT_EQ(times_said("while it was being sent"), 1);
  }
  EXPECT_TRUE(comes_to_answer(afterwards));
}

TEST_P(ChangingFile, WhileItIsWarmedStopsNoReadAhead) {
  NEEDS_FUSE();
  SlowNas nas({.attributes = 0s});
  const std::string old_bytes = write_version(nas.source() / file_, "old");
  make_chapter(nas.source() / "C/2", 3);
  start({.library = nas.path()});
  ASSERT_EQ(daemon_->get("/api/list/" + chapter_).status, 200);
  nas.forget_operations();
  nas.set({.hang_reads = true});
  daemon_->post("/api/ahead", R"({"path": ")" + chapter_ + R"("})");
  ASSERT_TRUE(eventually([&] { return nas.bytes_read(file_) > 0; }));

  const Reply afterwards = change(nas.source(), old_bytes);
  nas.set({});
  EXPECT_TRUE(eventually([&] {
    const api::ReadAheadStatus ahead = status().read_ahead;
    return ahead.queue + ahead.in_flight == 0;
  }));
  daemon_->post("/api/ahead", R"({"path": "C/2"})");
  EXPECT_TRUE(eventually([&] { return nas.fully_read("C/2"); }));
  // FUSE knows files by path here, so the old file and the new share one cache. The daemon drops what it has read of
  // the old one, but the kernel spares a page that the new one's reader has in hand just then.
  if (change_ == Change::replaced) {
    posix_fadvise(Descriptor(open((nas.path() / file_).c_str(), O_RDONLY)).get(), 0, 0, POSIX_FADV_DONTNEED);
  }
  // Nobody was harmed, and libraries change every day.
  EXPECT_THAT(daemon_->log(), Not(HasSubstr("warning")));
  EXPECT_TRUE(comes_to_answer(afterwards));
  daemon_.reset();
}

using DamagedCache = UnderFault;

TEST_F(DamagedCache, FailsOneRequestAndNoMore) {
  NEEDS_FUSE();
  const SlowNas nas({.attributes = 1h});
  const std::string page = page_bytes("sound", 64 << 10), sound = make_zip({{"1.jpg", page}});
  std::string damaged = sound;
  damaged[damaged.size() / 2] ^= 1;
  write_file(nas.source() / "C/1.cbz", damaged);
  start({.library = nas.path()});
  const Headers no_read_ahead{{"X-Read-Ahead", "0"}};
  ASSERT_EQ(daemon_->get("/files/C/1.cbz/1.jpg", no_read_ahead).status, 422);

  // Behind the kernel's back, so that it would go on answering from what it has.
  write_file(nas.source() / "C/1.cbz", sound);
  EXPECT_TRUE(daemon_->get("/files/C/1.cbz/1.jpg", no_read_ahead).body == page);
  daemon_.reset();
}

std::string name_of_change(const testing::TestParamInfo<ChangingFile::ParamType>& info) {
  constexpr std::array changes{"Replaced", "Deleted", "Truncated", "Overwritten"};
  const auto [change, holder] = info.param;
  return std::string(changes[static_cast<std::size_t>(change)]) + (holder == Holder::archive ? "Archive" : "Page");
}

INSTANTIATE_TEST_SUITE_P(, ChangingFile,
                         testing::Combine(testing::Values(Change::replaced, Change::deleted, Change::truncated,
                                                          Change::overwritten),
                                          testing::Values(Holder::folder, Holder::archive)),
                         name_of_change);

}  // namespace
}  // namespace pagewarm::support
