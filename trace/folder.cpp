#include "trace/folder.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>

#include <algorithm>
#include <cerrno>
#include <filesystem>
#include <tuple>
#include <utility>

#include "base/descriptor.h"
#include "base/text.h"

namespace pagewarm::trace {
namespace {

std::uint64_t count_lines(Text lines) {
  std::uint64_t count = 0;
  for (std::size_t at = lines.find('\n'); at != Text::npos; at = lines.find('\n', at + 1)) ++count;
  return count;
}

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

/// One day's file, open for a moment. It only ever gains whole lines, and never grows past its cap. Every call may
/// block.
class DayFile {
 public:
  /// Creates the file if need be, and makes it private.
  static Result<DayFile> open(const std::string& path, std::uint64_t cap_bytes);

  [[nodiscard]] std::uint64_t size() const { return size_; }

  /// The first of `lines`: as many as leave room for a `drop` line.
  [[nodiscard]] std::string_view fitting(std::string_view lines) const;

  /// All or nothing.
  Result<> append(std::string_view lines);

  /// Counts lines that did not fit. A full file has no room for a new `drop` line each time, so one that ends the
  /// file is updated in place.
  Result<> count_over_cap(std::uint64_t lines, WallTime now);

 private:
  DayFile(std::string path, Descriptor file, std::uint64_t size, std::uint64_t cap_bytes);

  [[nodiscard]] Result<> read_end();
  [[nodiscard]] std::uint64_t room() const;

  std::string path_;
  Descriptor file_;
  std::uint64_t size_, cap_bytes_;
  bool is_torn_ = false;                         ///< The last line has no end.
  std::optional<std::uint64_t> counted_at_end_;  ///< By the last line, if that is the cap's `drop` line.
};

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
  const Text head = lines.substr(0, std::min<std::uint64_t>(lines.size(), room() - cap_line_bytes));
  return head.substr(0, head.rfind('\n') + 1);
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

std::string day_file_name(std::chrono::year_month_day date) {
  return fmt::format("trace-{:04}-{:02}-{:02}.jsonl", static_cast<int>(date.year()),
                     static_cast<unsigned>(date.month()), static_cast<unsigned>(date.day()));
}

std::optional<std::chrono::sys_days> day_in_file_name(Text name) {
  if (name.size() != Text("trace-2026-01-31.jsonl").size()) return std::nullopt;
  const auto number = [&](std::size_t at, std::size_t digits) {
    return parse_number<std::uint16_t>(name.substr(at, digits)).value_or(0);
  };
  const auto date = std::chrono::year(number(6, 4)) / number(11, 2) / number(14, 2);
  if (!date.ok() || day_file_name(date) != name) return std::nullopt;
  return date;
}

}  // namespace

std::string Folder::file_for(std::chrono::sys_days day) const { return path_ + "/" + day_file_name(day); }

Result<> Folder::create() const {
  std::error_code ignored;  // The mkdir below fails too, and says why.
  std::filesystem::create_directories(std::filesystem::path(path_).parent_path(), ignored);
  if (::mkdir(path_.c_str(), 0700) != 0 && errno != EEXIST) return fail_errno(errno, "create " + path_);
  return {};
}

Folder::Appended Folder::append(std::span<const Batch> batches, WallTime now) const {
  const std::chrono::sys_days day = batches.front().day;
  Result<DayFile> file = DayFile::open(file_for(day), day_bytes_);
  if (!file && file.error().code == ENOENT && create()) file = DayFile::open(file_for(day), day_bytes_);

  Appended result;
  if (!file) result.error = file.error();
  if (file) result.size_before = file->size();
  for (const Batch& batch : batches) {
    const Text fitting = result.error || result.over_cap > 0 ? Text() : file->fitting(batch.text);
    if (!fitting.empty()) {
      if (const Result<> written = file->append(fitting); !written) result.error = written.error();
    }
    if (result.error) {
      result.failed += count_lines(batch.text);
    } else {
      result.written += count_lines(fitting);
      result.over_cap += count_lines(Text(batch.text).substr(fitting.size()));
    }
  }
  if (result.over_cap > 0) {
    const WallTime within_day =
        std::clamp<WallTime>(now, day, day + std::chrono::days(1) - std::chrono::milliseconds(1));
    if (const Result<> counted = file->count_over_cap(result.over_cap, within_day); !counted) {
      result.error = counted.error();
      result.failed = std::exchange(result.over_cap, 0);
    }
  }
  if (file) result.size_after = file->size();
  return result;
}

void Folder::remove_before(std::chrono::sys_days day) const {
  std::error_code error;
  for (std::filesystem::directory_iterator entry(path_, error), end; entry != end; entry.increment(error)) {
    const std::string name = entry->path().filename();
    const auto its_day = day_in_file_name(name);
    // Earlier versions left `days-seen`, a list of the dates on which they ran.
    if (its_day ? *its_day < day : name == "days-seen") ::unlink(entry->path().c_str());
  }
}

Result<bool> Folder::has_flag() const {
  struct stat status{};
  if (::lstat(flag_file().c_str(), &status) == 0) return true;
  if (errno == ENOENT || errno == ENOTDIR) return false;
  return fail_errno(errno, "look for " + flag_file());
}

Result<> Folder::set_flag(bool present) const {
  if (!present) {
    if (::unlink(flag_file().c_str()) != 0 && errno != ENOENT) return fail_errno(errno, "remove " + flag_file());
    return {};
  }
  if (Result<> created = create(); !created) return created;
  const Descriptor flag(::open(flag_file().c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600));
  if (!flag && errno != EEXIST) return fail_errno(errno, "create " + flag_file());
  return {};
}

}  // namespace pagewarm::trace
