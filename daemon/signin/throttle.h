#pragma once

#include <cstddef>
#include <string>
#include <unordered_map>

#include "base/time.h"

namespace pagewarm::signin {

/// Makes whoever keeps trying wait, twice as long each time. Reads no clock.
class Throttle {
 public:
  static constexpr Duration first_wait = 1s, longest_wait = 60s, memory = 15min;
  static constexpr std::size_t max_keys = 4096;

  /// So many attempts under one key bring no wait.
  explicit Throttle(int free_attempts) : free_attempts_(free_attempts) {}

  /// Zero if an attempt may be made now.
  [[nodiscard]] Duration wait(const std::string& key, TimePoint now) const;
  [[nodiscard]] bool remembers(const std::string& key, TimePoint now) const { return attempts(key, now) > 0; }

  /// Call as an attempt starts, so that many at once gain nothing.
  void count(const std::string& key, TimePoint now);
  /// Takes back one attempt, which turned out to be right.
  void refund(const std::string& key);
  void forget(const std::string& key) { records_.erase(key); }

 private:
  struct Record {
    int attempts = 0;
    TimePoint latest;
  };

  [[nodiscard]] int attempts(const std::string& key, TimePoint now) const;
  void make_room(TimePoint now);

  const int free_attempts_;
  std::unordered_map<std::string, Record> records_;
};

}  // namespace pagewarm::signin
