#include "readahead/storage/own_calls.h"

#include <algorithm>

namespace pagewarm::storage {
namespace {

/// FNV-1a. `std::hash` has only 32 bits on small ARM machines, where two folders of a large library would share one.
std::uint64_t key_of(std::string_view location) {
  std::uint64_t hash = 0xcbf29ce484222325;
  for (const unsigned char byte : location) hash = (hash ^ byte) * 0x100000001b3;
  return hash;
}

}  // namespace

OwnCalls::Scope::Scope(OwnCalls& calls, std::string_view location, Call call)
    : calls_(calls), key_(key_of(location)), call_(call) {
  const std::lock_guard lock(calls_.mutex_);
  ++calls_.record_of(key_, call_).under_way;
}

OwnCalls::Scope::~Scope() {
  const TimePoint now = Clock::now();
  const std::lock_guard lock(calls_.mutex_);
  Record& record = calls_.record_of(key_, call_);
  --record.under_way;
  record.ended = now;
  calls_.forget_old(now);
}

bool OwnCalls::made(std::string_view location, Call call, TimePoint since) const {
  const std::uint64_t key = key_of(location);
  const std::lock_guard lock(mutex_);
  const auto found = records_.find(key);
  if (found == records_.end()) return false;
  const Record& record = found->second[static_cast<std::size_t>(call)];
  return record.under_way > 0 || record.ended >= since;
}

void OwnCalls::forget_old(TimePoint now) {
  if (now < next_tidy_) return;
  next_tidy_ = now + 1s;
  const auto is_old = [&](const Record& record) { return record.under_way == 0 && record.ended < now - 5s; };
  std::erase_if(records_, [&](const auto& each) { return std::ranges::all_of(each.second, is_old); });
}

}  // namespace pagewarm::storage
