#include "trace/retention.h"

#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <filesystem>
#include <fstream>

#include "trace/folder.h"

namespace pagewarm::trace {
namespace {

struct DatedFile {
  std::string path;
  std::chrono::sys_days day, modified;
};

std::vector<DatedFile> list_day_files(const std::string& folder) {
  std::vector<DatedFile> files;
  std::error_code error;
  for (std::filesystem::directory_iterator entry(folder, error), end; entry != end; entry.increment(error)) {
    const auto day = day_in_file_name(entry->path().filename().native());
    struct stat status{};
    if (!day || ::lstat(entry->path().c_str(), &status) != 0) continue;
    const std::chrono::sys_seconds modified{std::chrono::seconds(status.st_mtime)};
    files.push_back({entry->path(), *day, std::chrono::floor<std::chrono::days>(modified)});
  }
  return files;
}

}  // namespace

void Retention::remove_old_files(Day today) {
  if (seen_.empty()) {
    load();
  } else if (seen_.back() == today) {
    return;
  }
  std::vector<DatedFile> files = list_day_files(folder_);
  for (const DatedFile& file : files) {
    // Such a file was old already when it was put here, whatever the clock has done since.
    const bool arrived_old = file.day + keep_ < file.modified && file.modified <= today;
    if (!has_seen(file.day) && !arrived_old) adopt(file.day);
  }
  advance_to(today);
  std::erase_if(files, [&](const DatedFile& file) {
    return !has_seen(file.day) && std::chrono::abs(today - file.day) > keep_ && ::unlink(file.path.c_str()) == 0;
  });
  // With no trace to look after, DATA's disk is left to sleep.
  if (files.empty()) {
    ::unlink(record().c_str());
  } else {
    save();
  }
}

bool Retention::has_seen(Day day) const { return std::ranges::find(seen_, day) != seen_.end(); }

void Retention::adopt(Day day) {
  seen_.insert(std::ranges::find_if(seen_, [&](Day other) { return other > day; }), day);
}

// A date that follows the one before it is a day gone by. Any other may be a step of the clock, and counts for less:
// it takes twice as many, so that files also leave a machine that runs once a week.
void Retention::advance_to(Day today) {
  std::erase(seen_, today);
  seen_.push_back(today);
  auto oldest = seen_.end() - 1;
  for (int midnights = 0; oldest != seen_.begin() && seen_.end() - oldest < 2 * (keep_.count() + 1); --oldest) {
    if (*oldest == oldest[-1] + std::chrono::days(1) && ++midnights > keep_.count()) break;
  }
  seen_.erase(seen_.begin(), oldest);
}

// A record that is lost, cut short or out of date only makes files stay longer.
void Retention::load() {
  std::ifstream in(record());
  for (std::string name; in >> name;) {
    if (const auto day = day_in_file_name(name); day && !has_seen(*day)) seen_.push_back(*day);
  }
}

void Retention::save() const {
  const std::string draft = record() + ".new";
  ::unlink(draft.c_str());
  std::ofstream out(draft);
  for (const Day day : seen_) out << day_file_name(day) << '\n';
  out.close();
  if (!out || std::rename(draft.c_str(), record().c_str()) != 0) ::unlink(draft.c_str());
}

}  // namespace pagewarm::trace
