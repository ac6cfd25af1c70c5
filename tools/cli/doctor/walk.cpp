#include "tools/cli/doctor/walk.h"

#include <algorithm>
#include <deque>
#include <random>
#include <set>

#include "readahead/naming/file_names.h"

namespace pagewarm::cli::doctor {

bool is_readable_name(std::string_view name) {
  return naming::is_page_name(name) || naming::is_chapter_file_name(name);
}

bool walk(storage::Storage& storage, Order order, Duration limit,
          const std::function<bool(const storage::Path&, const std::vector<storage::Entry>&)>& visit) {
  std::minstd_rand random(std::random_device{}());
  std::deque<storage::Path> waiting(1);
  std::set<std::pair<std::uint64_t, std::uint64_t>> visited;  // A link can lead back up.
  // The first listing may have to wake the disks.
  for (TimePoint deadline = TimePoint::max(); !waiting.empty(); deadline = std::min(deadline, Clock::now() + limit)) {
    if (Clock::now() > deadline) return false;
    const storage::Path folder = std::move(waiting.front());
    waiting.pop_front();
    const Result<storage::Attributes> found = storage.stat(folder);
    if (!found || !visited.emplace(found->device, found->inode).second) continue;
    std::vector<storage::Entry> entries = storage.list(folder).value_or(std::vector<storage::Entry>{});
    std::ranges::shuffle(entries, random);
    if (!visit(folder, entries)) return false;
    for (const storage::Entry& entry : entries) {
      if (entry.type != storage::Type::folder || folder.depth() >= storage::max_depth) continue;
      waiting.insert(order == Order::random ? waiting.begin() : waiting.end(), folder.child(entry.name));
    }
  }
  return true;
}

}  // namespace pagewarm::cli::doctor
