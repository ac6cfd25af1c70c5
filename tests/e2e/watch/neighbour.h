#pragma once

#include <fcntl.h>
#include <fmt/core.h>
#include <gmock/gmock.h>

#include <algorithm>
#include <filesystem>
#include <string>
#include <thread>

#include "base/descriptor.h"
#include "daemon/api/status.h"
#include "tests/support/archive_maker.h"
#include "tests/support/daemon.h"
#include "tests/support/skip.h"
#include "tests/support/slow_nas.h"

// In these tests the test itself is the neighbouring service.
namespace pagewarm::support {

inline constexpr off_t archived_page_bytes = 256 << 10;

inline api::Status status_of(const Daemon& daemon) { return api::parse_status(daemon.get("/api/status").body).value(); }

inline bool has_reader_in(const api::Status& status, std::string_view chapter) {
  return std::ranges::any_of(
      status.readers, [&](const api::ReaderStatus& each) { return each.source == "watch" && each.chapter == chapter; });
}

/// Reads `chapter`'s first pages, in turn and with pauses, until the daemon has a reader there.
inline bool follows_reader(const std::function<api::Status()>& status, const std::filesystem::path& library,
                           const std::string& chapter) {
  int turns = 0;
  return eventually([&] {
    std::ignore = read_file(library / chapter / (turns++ % 2 == 0 ? "001.jpg" : "002.jpg"));
    return eventually([&] { return has_reader_in(status(), chapter); }, 300ms);
  });
}

inline bool follows_reader(const Daemon& daemon, const std::filesystem::path& library, const std::string& chapter) {
  return follows_reader([&] { return status_of(daemon); }, library, chapter);
}

inline bool comes_to_rest(const Daemon& daemon) {
  return eventually([&] {
    const api::ReadAheadStatus status = status_of(daemon).read_ahead;
    return status.queue + status.in_flight == 0;
  });
}

inline void read_a_little(const Descriptor& file, off_t offset = 0) {
  char bytes[512];
  ASSERT_GT(pread(file.get(), bytes, sizeof bytes, offset), 0);
}

inline Descriptor open_file(const std::filesystem::path& file) {
  return Descriptor(open(file.c_str(), O_RDONLY | O_CLOEXEC));
}

/// As Komga does: the archive is opened anew for each page. It must have been made by `make_archives`.
inline void read_page_in(const std::filesystem::path& archive, int page) {
  constexpr off_t entry_bytes = 30 + 7 + archived_page_bytes;
  const Descriptor file = open_file(archive);
  read_a_little(file, static_cast<off_t>(file_size(archive)) - 22);
  std::string bytes(archived_page_bytes, '\0');
  ASSERT_EQ(pread(file.get(), bytes.data(), bytes.size(), (page - 1) * entry_bytes), std::ssize(bytes));
}

/// Takes each turn as a person would: once the daemon has caught up, and after a look at the page.
inline void turn_pages(const Daemon& daemon, int first, int last, const std::function<void(int)>& read,
                       Duration look = 60ms) {
  for (int page = first; page <= last; ++page) {
    read(page);
    std::this_thread::sleep_for(look);
    ASSERT_TRUE(comes_to_rest(daemon));
  }
}

/// 1.cbz, 2.cbz and so on.
inline void make_archives(const std::filesystem::path& series, int chapters, int pages = 12) {
  ArchivedFiles files;
  for (int page = 1; page <= pages; ++page) {
    const std::string name = fmt::format("{:03}.jpg", page);
    files.push_back({name, page_bytes(name, archived_page_bytes)});
  }
  const std::string zip = make_zip(files);
  for (int chapter = 1; chapter <= chapters; ++chapter) write_file(series / (std::to_string(chapter) + ".cbz"), zip);
}

}  // namespace pagewarm::support
