#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <mutex>
#include <string_view>
#include <unordered_map>

#include "base/time.h"

namespace pagewarm::storage {

/// The calls of this process that raise inotify events. Events name no process and identical ones merge, so they
/// cannot be counted off: a watcher asks instead whether a call of ours could have raised the one that it holds.
/// They go by location, since roots that overlap give one file two paths. Any thread; never blocks on I/O.
class OwnCalls {
 public:
  enum class Call {
    open,  ///< IN_OPEN, for a file or a folder.
    read,  ///< IN_ACCESS: listing a folder, or reading a file where `QuietReads` cannot.
  };

  /// Lives for the length of one call.
  class Scope {
   public:
    Scope(OwnCalls& calls, std::string_view location, Call call);
    Scope(const Scope&) = delete;
    ~Scope();

   private:
    OwnCalls& calls_;
    std::uint64_t key_;
    Call call_;
  };

  /// Whether such a call on `location` is under way, or ended at or after `since`. Calls are remembered for five
  /// seconds, or for one while there are thousands.
  [[nodiscard]] bool made(std::string_view location, Call call, TimePoint since) const;

 private:
  struct Record {
    int under_way = 0;
    TimePoint ended = TimePoint::min();
  };

  [[nodiscard]] Record& record_of(std::uint64_t key, Call call) {
    return records_[key][static_cast<std::size_t>(call)];
  }
  void forget_old(TimePoint now);

  mutable std::mutex mutex_;
  /// By a hash of the location, since a scan of a local disk lists most folders within the time that calls are
  /// remembered.
  std::unordered_map<std::uint64_t, std::array<Record, 2>> records_;
  TimePoint next_tidy_;
};

}  // namespace pagewarm::storage
