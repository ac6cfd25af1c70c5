#include "daemon/serve/hot_pages.h"

#include <algorithm>

namespace pagewarm::serve {
namespace {

constexpr int streak_to_be_hot = 8;
constexpr std::size_t most_entries = 4096;
constexpr Duration sweep_period = 1s;

using SharedCopy = std::shared_ptr<const HotPages::Copy>;

/// `known` if the page is unchanged, else a new copy; null if there can be none. Blocks.
SharedCopy current_copy(library::Library& library, const storage::Path& path, SharedCopy known, std::uint64_t room) {
  const Result<library::Item> item = library.find(path);
  if (item && known && item->attributes == known->file) return known;
  if (!item || item->size > room) return nullptr;
  const Result<library::Content> content = library.open(*item);
  if (!content) return nullptr;

  HotPages::Copy copy{item->attributes, {item->attributes, item->size}};
  if (content->unpacked) {
    copy.bytes = *content->unpacked;
  } else {
    copy.bytes.resize(item->size);
    const Result<std::size_t> got = content->file->read(content->extent.offset, copy.bytes);
    if (content->file->attributes() != item->attributes || !got || *got != item->size) return nullptr;
  }
  return std::make_shared<const HotPages::Copy>(std::move(copy));
}

}  // namespace

SharedCopy HotPages::ask(const storage::Path& path, TimePoint now) {
  if (entries_.size() >= most_entries && !entries_.contains(path)) return nullptr;
  if (entries_.empty()) sweep_.every(sweep_period);
  Entry& entry = entries_[path];
  entry.streak = now - entry.asked < trusted_for ? std::min(entry.streak + 1, streak_to_be_hot) : 1;
  entry.asked = now;
  if (entry.streak < streak_to_be_hot) return nullptr;
  // Checked again before the trust runs out, so that no request has to wait for it.
  if (!entry.is_being_checked && now - entry.checked >= trusted_for * 3 / 4) check(path, entry, now);
  return now - entry.checked < trusted_for ? entry.copy : nullptr;
}

void HotPages::check(const storage::Path& path, Entry& entry, TimePoint now) {
  const std::uint64_t room = std::min(most_bytes_each, most_bytes - bytes_);
  entry.is_being_checked = pools_.at(path, loop::Lane::foreground)
                               .run([&library = library_, path, known = entry.copy,
                                     room] { return current_copy(library, path, known, room); },
                                    [this, &entry, now](SharedCopy copy) {
                                      entry.is_being_checked = false;
                                      entry.checked = now;
                                      keep(entry, std::move(copy));
                                    });
}

void HotPages::keep(Entry& entry, SharedCopy copy) {
  if (entry.copy) bytes_ -= entry.copy->bytes.size();
  entry.copy = copy && bytes_ + copy->bytes.size() <= most_bytes ? std::move(copy) : nullptr;
  if (entry.copy) bytes_ += entry.copy->bytes.size();
}

void HotPages::sweep() {
  const TimePoint long_ago = Clock::now() - sweep_period;
  std::erase_if(entries_, [&](auto& each) {
    const bool is_cold = each.second.asked < long_ago && !each.second.is_being_checked;
    if (is_cold && each.second.copy) bytes_ -= each.second.copy->bytes.size();
    return is_cold;
  });
  if (entries_.empty()) sweep_.cancel();
}

}  // namespace pagewarm::serve
