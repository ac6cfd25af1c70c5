#include "daemon/watch/addition.h"

#include <filesystem>

#include "base/text.h"
#include "readahead/storage/lookup.h"
#include "trace/measure.h"

namespace pagewarm::watch {
namespace {

/// Negative if the branch has no such folder, or only a link, which might lead anywhere.
int watch_on_branch(const storage::Inotify& inotify, const std::string& location) {
  const Descriptor pin = storage::look_up(location).pin;
  return pin ? inotify.add(storage::handle_of(pin)).value_or(-1) : -1;
}

// From the top down, so that no folder can appear unseen in between.
std::vector<std::pair<int, std::string>> watch_above(const storage::Inotify& inotify, const storage::Branch& branch) {
  std::vector<std::pair<int, std::string>> watches;
  std::string location = branch.folder;
  for (const std::string_view name : split(std::string_view(branch.top).substr(location.size()), '/')) {
    if (name.empty()) continue;
    const int number = watch_on_branch(inotify, location);
    if (number < 0) break;
    watches.emplace_back(number, name);
    location = storage::joined(location, name);
  }
  return watches;
}

std::vector<storage::Entry> entries_in(const std::string& location) {
  std::vector<storage::Entry> entries;
  std::error_code error, ignored;
  for (std::filesystem::directory_iterator at(location, error), end; !error && at != end; at.increment(error)) {
    std::string name = at->path().filename();
    if (storage::is_hidden(name) || at->is_symlink(ignored)) continue;
    entries.push_back({std::move(name), at->is_directory(ignored) ? storage::Type::folder : storage::Type::file});
  }
  return entries;
}

}  // namespace

void Addition::perform(const storage::SystemStorage& storage, const storage::Inotify& inotify) {
  const trace::Scope measured{trace::Category::watch, "add"};
  if (has_own_watch()) {
    const std::string location = storage.location_of(folder).value_or("");
    if (wants_pin) pin = storage::pin_folder(location);
    number = inotify.add(location);
    if (!number) return;
  }
  const std::shared_ptr<const storage::MountPoint> point = storage.mount_point_of(folder);
  if (!point) return;
  for (const storage::Branch& each : point->branches) {
    if (branch != everywhere && branch != each.id) continue;
    OnBranch added{each.id};
    if (folder == point->folder) added.above = watch_above(inotify, each);
    const std::string location = storage::joined(each.top, point->folder.rest_of(folder));
    added.number = watch_on_branch(inotify, location);
    if (added.number >= 0 && branch == each.id) added.entries = entries_in(location);
    if (added.number >= 0 || !added.above.empty()) on_branches.push_back(std::move(added));
  }
}

}  // namespace pagewarm::watch
