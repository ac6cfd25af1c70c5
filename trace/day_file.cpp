#include "trace/day_file.h"

#include <fcntl.h>
#include <sys/stat.h>

#include <algorithm>
#include <cerrno>
#include <tuple>

#include "base/text.h"

namespace pagewarm::trace {
namespace {

/// The cap's `drop` line is padded to this, so that its count can grow in place.
constexpr std::size_t cap_line_bytes = 80;

std::string cap_line(std::uint64_t lines, WallTime time) {
  std::string line;
  append_line(line, time, Drop{static_cast<std::int64_t>(lines), "cap"});
  line.insert(line.size() - 1, cap_line_bytes - std::min(line.size(), cap_line_bytes), ' ');
  return line;
}

std::optional<std::uint64_t> count_in_cap_line(Text line) {
  constexpr Text before = R"("k":"drop","lines":)", after = R"(,"why":"cap"})";
  const std::size_t start = line.find(before), end = line.find(after);
  const bool is_whole = line.starts_with("{\"t\":") && line.find('\n') == cap_line_bytes - 1;
  if (!is_whole || start == Text::npos || end == Text::npos) return std::nullopt;
  return parse_number<std::uint64_t>(line.substr(0, end).substr(std::min(start + before.size(), end)));
}

/// 0, or an errno.
int write_fully(int fd, Text bytes) {
  while (!bytes.empty()) {
    const ssize_t written = ::write(fd, bytes.data(), bytes.size());
    if (written < 0 && errno != EINTR) return errno;
    bytes.remove_prefix(std::max<ssize_t>(written, 0));
  }
  return 0;
}

}  // namespace

DayFile::DayFile(std::string path, Descriptor file, std::uint64_t size, std::uint64_t cap_bytes)
    : path_(std::move(path)), file_(std::move(file)), size_(size), cap_bytes_(cap_bytes) {}

Result<DayFile> DayFile::open(const std::string& path, std::uint64_t cap_bytes) {
  Descriptor file(::open(path.c_str(), O_RDWR | O_APPEND | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0600));
  struct stat status{};
  if (!file || ::fstat(file.get(), &status) != 0) return fail_errno(errno, "open " + path);
  if (!S_ISREG(status.st_mode)) return fail(Fault::system, "cannot write " + path + ": it is not a plain file");
  if ((status.st_mode & 0077) != 0)
    ::fchmod(file.get(), 0600);  // Some shares have no modes, which is no reason to stop.

  DayFile day(path, std::move(file), status.st_size, cap_bytes);
  if (const Result<> read = day.read_end(); !read) return fail(read.error());
  return day;
}

Result<> DayFile::read_end() {
  std::string end(std::min<std::uint64_t>(size_, cap_line_bytes), '\n');
  if (::pread(file_.get(), end.data(), end.size(), static_cast<off_t>(size_ - end.size())) < 0) {
    return fail_errno(errno, "read " + path_);
  }
  is_torn_ = !end.empty() && end.back() != '\n';
  counted_at_end_ = count_in_cap_line(end);
  return {};
}

std::uint64_t DayFile::room() const { return cap_bytes_ - std::min(cap_bytes_, size_ + (is_torn_ ? 1 : 0)); }

Text DayFile::fitting(Text lines) const {
  if (room() <= cap_line_bytes) return {};
  const Text most = lines.substr(0, std::min<std::uint64_t>(lines.size(), room() - cap_line_bytes));
  return most.substr(0, most.rfind('\n') + 1);
}

Result<> DayFile::append(Text lines) {
  if (lines.empty()) return {};
  const Text repair = is_torn_ ? "\n" : "";
  for (const Text bytes : {repair, lines}) {
    if (const int code = write_fully(file_.get(), bytes); code != 0) {
      // If this fails too, the next open finds a torn line and ends it.
      std::ignore = ::ftruncate(file_.get(), static_cast<off_t>(size_));
      return fail_errno(code, "write " + path_);
    }
  }
  size_ += repair.size() + lines.size();
  is_torn_ = false;
  counted_at_end_.reset();
  return {};
}

Result<> DayFile::count_over_cap(std::uint64_t lines, WallTime now) {
  if (!counted_at_end_) return room() < cap_line_bytes ? Result<>() : append(cap_line(lines, now));
  const std::string line = cap_line(*counted_at_end_ + lines, now);
  // With O_APPEND, Linux ignores the offset.
  if (::fcntl(file_.get(), F_SETFL, 0) != 0 ||
      ::pwrite(file_.get(), line.data(), line.size(), static_cast<off_t>(size_ - line.size())) < 0) {
    return fail_errno(errno, "write " + path_);
  }
  return {};
}

}  // namespace pagewarm::trace
