#include "daemon/serve/hot_pages.h"

#include <algorithm>
#include <map>

namespace pagewarm::serve {
namespace {

constexpr int streak_to_be_hot = 8;
constexpr std::size_t most_entries = 4096;
/// Before the trust runs out, so that no request has to wait for a check.
constexpr Duration between_checks = HotPages::trusted_for * 2 / 3;
constexpr Duration cooled_after = 1s;

/// `known` if the page is unchanged, else a new copy, which is taken from `room`; null if there can be none. Blocks.
std::shared_ptr<const PageCopy> current_copy(library::Library& library, const storage::Path& path,
                                             std::shared_ptr<const PageCopy> known, std::uint64_t& room) {
  const Result<library::Item> item = library.find(path);
  if (item && known && known->is_of(*item)) return known;
  if (!item || item->size > std::min(room, HotPages::most_bytes_each)) return nullptr;
  room -= item->size;
  return PageCopy::of(library, *item);
}

}  // namespace

std::shared_ptr<const PageCopy> HotPages::ask(const storage::Path& path, TimePoint now) {
  if (entries_.size() >= most_entries && !entries_.contains(path)) return nullptr;
  if (entries_.empty()) timer_.every(between_checks);
  Entry& entry = entries_[path];
  entry.streak = now - entry.asked < trusted_for ? std::min(entry.streak + 1, streak_to_be_hot) : 1;
  entry.asked = now;
  return now - entry.checked < trusted_for ? entry.copy : nullptr;
}

void HotPages::tend() {
  const TimePoint now = Clock::now();
  std::map<loop::WorkerPool*, std::vector<Check>> due;
  for (auto at = entries_.begin(); at != entries_.end();) {
    auto& [path, entry] = *at;
    if (!entry.is_being_checked && now - entry.asked >= cooled_after) {
      keep(entry, nullptr);
      at = entries_.erase(at);
      continue;
    }
    if (!entry.is_being_checked && entry.streak == streak_to_be_hot && now - entry.asked < trusted_for) {
      due[&pools_.at(path, loop::Lane::foreground)].push_back({path, entry.copy});
    }
    ++at;
  }
  for (const auto& [pool, pages] : due) check(*pool, pages, now);
  if (entries_.empty()) timer_.cancel();
}

void HotPages::check(loop::WorkerPool& pool, const std::vector<Check>& pages, TimePoint now) {
  auto work = [&library = library_, found = pages, room = most_bytes - bytes_]() mutable {
    for (auto& [path, copy] : found) copy = current_copy(library, path, std::move(copy), room);
    return std::move(found);
  };
  const auto done = [this, now](const std::vector<Check>& found) {
    for (const auto& [path, copy] : found) {
      Entry& entry = entries_.at(path);
      entry.is_being_checked = false;
      entry.checked = now;
      keep(entry, copy);
    }
  };
  if (!pool.run(std::move(work), done)) return;
  for (const Check& page : pages) entries_.at(page.path).is_being_checked = true;
}

void HotPages::keep(Entry& entry, std::shared_ptr<const PageCopy> copy) {
  if (entry.copy) bytes_ -= entry.copy->size();
  entry.copy = copy && bytes_ + copy->size() <= most_bytes ? std::move(copy) : nullptr;
  if (entry.copy) bytes_ += entry.copy->size();
}

}  // namespace pagewarm::serve
