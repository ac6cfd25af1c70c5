#pragma once

#include <fcntl.h>
#include <gmock/gmock.h>

#include <algorithm>
#include <filesystem>
#include <string>

#include "base/descriptor.h"
#include "daemon/api/status.h"
#include "tests/support/archive_maker.h"
#include "tests/support/daemon.h"
#include "tests/support/skip.h"
#include "tests/support/slow_nas.h"

// In these tests the test itself is the neighbouring service.
namespace pagewarm::support {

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

/// 1.cbz, 2.cbz and so on.
inline void make_archives(const std::filesystem::path& series, int chapters, int pages = 12) {
  const std::string zip = make_zip(numbered_pages(pages, 64 << 10));
  for (int chapter = 1; chapter <= chapters; ++chapter) write_file(series / (std::to_string(chapter) + ".cbz"), zip);
}

}  // namespace pagewarm::support
