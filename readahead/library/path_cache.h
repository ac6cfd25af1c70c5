#pragma once

#include <cstddef>
#include <future>
#include <list>
#include <memory>
#include <mutex>
#include <unordered_map>
#include <utility>

#include "base/result.h"
#include "base/time.h"
#include "readahead/storage/storage.h"

namespace pagewarm::library {

/// What was worked out from a file or folder, kept for as long as its attributes stay the same. The least recently used
/// goes first, but the newest stays whatever its size. Threads that want the same thing share one load. Any thread.
template <class Value>
class PathCache {
 public:
  using Answer = Result<std::shared_ptr<const Value>>;
  struct Loaded {
    Answer answer;
    Duration lifetime{};  ///< Zero: only for those who are waiting already.
    std::size_t bytes = 0;
  };

  explicit PathCache(std::size_t capacity_bytes) : capacity_bytes_(capacity_bytes) {}

  /// `load` is given the outdated value or null, and returns a `Loaded`. It runs on the caller's thread with no lock
  /// held.
  template <class Load>
  Answer get(const storage::Path& path, const storage::Attributes& attributes, Load load) {
    std::unique_lock lock(mutex_);
    std::shared_ptr<const Value> outdated;
    if (const auto found = slots_.find(path); found != slots_.end()) {
      const std::shared_ptr<Slot> slot = *found->second;
      if (slot->attributes == attributes && Clock::now() < slot->expires) {
        by_use_.splice(by_use_.begin(), by_use_, found->second);
        lock.unlock();
        return slot->answer.get();
      }
      outdated = slot->value;
      erase(path);
    }
    std::promise<Answer> promise;
    const auto slot = std::make_shared<Slot>(Slot{path, attributes, promise.get_future().share(), outdated});
    slots_[path] = by_use_.insert(by_use_.begin(), slot);
    lock.unlock();

    Loaded loaded = load(std::move(outdated));
    settle(slot, loaded);
    promise.set_value(loaded.answer);
    return std::move(loaded.answer);
  }

  void forget(const storage::Path& path) {
    const std::lock_guard lock(mutex_);
    erase(path);
  }

 private:
  struct Slot {
    storage::Path path;
    storage::Attributes attributes;
    std::shared_future<Answer> answer;
    std::shared_ptr<const Value> value;  ///< The outdated one, while it is loading.
    TimePoint expires = TimePoint::max();
    std::size_t bytes = 0;
  };
  using Slots = std::list<std::shared_ptr<Slot>>;
  static constexpr std::size_t slot_overhead_bytes = 512;

  void settle(const std::shared_ptr<Slot>& slot, const Loaded& loaded) {
    const std::lock_guard lock(mutex_);
    const auto found = slots_.find(slot->path);
    if (found == slots_.end() || *found->second != slot) return;
    if (!loaded.answer && loaded.lifetime == Duration::zero()) return erase(slot->path);
    slot->value = loaded.answer.value_or(nullptr);
    slot->expires = Clock::now() + loaded.lifetime;
    slot->bytes = loaded.bytes + 3 * slot->path.text().size() + slot_overhead_bytes;
    bytes_ += slot->bytes;
    by_use_.splice(by_use_.begin(), by_use_, found->second);
    while (bytes_ > capacity_bytes_ && by_use_.size() > 1) erase(by_use_.back()->path);
  }

  void erase(const storage::Path& path) {
    const auto found = slots_.find(path);
    if (found == slots_.end()) return;
    const typename Slots::iterator place = found->second;
    bytes_ -= (*place)->bytes;
    slots_.erase(found);
    by_use_.erase(place);
  }

  const std::size_t capacity_bytes_;
  std::mutex mutex_;
  Slots by_use_;
  std::unordered_map<storage::Path, typename Slots::iterator> slots_;
  std::size_t bytes_ = 0;
};

}  // namespace pagewarm::library
