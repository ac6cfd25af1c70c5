#include "trace/folder.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>

#include <algorithm>
#include <cerrno>
#include <filesystem>
#include <utility>

#include "base/descriptor.h"
#include "base/text.h"
#include "trace/day_file.h"

namespace pagewarm::trace {
namespace {

std::string day_file_name(std::chrono::year_month_day date) {
  return fmt::format("trace-{:04}-{:02}-{:02}.jsonl", static_cast<int>(date.year()),
                     static_cast<unsigned>(date.month()), static_cast<unsigned>(date.day()));
}

/// Nothing unless the name is exactly one that the daemon writes.
std::optional<std::chrono::sys_days> day_in_file_name(Text name) {
  if (name.size() != Text("trace-2026-01-31.jsonl").size()) return std::nullopt;
  const auto number = [&](std::size_t at, std::size_t digits) {
    return parse_number<std::uint16_t>(name.substr(at, digits)).value_or(0);
  };
  const auto date = std::chrono::year(number(6, 4)) / number(11, 2) / number(14, 2);
  if (!date.ok() || day_file_name(date) != name) return std::nullopt;
  return date;
}

std::uint64_t count_lines(Text lines) {
  std::uint64_t count = 0;
  for (std::size_t at = lines.find('\n'); at != Text::npos; at = lines.find('\n', at + 1)) ++count;
  return count;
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
    const auto its_day = day_in_file_name(entry->path().filename().native());
    if (its_day && *its_day < day) ::unlink(entry->path().c_str());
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
