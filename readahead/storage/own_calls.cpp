#include "readahead/storage/own_calls.h"

#include <algorithm>

#include "readahead/storage/path.h"

namespace pagewarm::storage {

OwnCalls::Scope::Scope(OwnCalls& calls, std::string_view location, Call call)
    : calls_(calls), key_(hash_of(location)), call_(call) {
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
  const std::uint64_t key = hash_of(location);
  const std::lock_guard lock(mutex_);
  const auto found = records_.find(key);
  if (found == records_.end()) return false;
  const Record& record = found->second[static_cast<std::size_t>(call)];
  return record.under_way > 0 || record.ended >= since;
}

void OwnCalls::forget_old(TimePoint now) {
  if (now < next_tidy_) return;
  next_tidy_ = now + 250ms;
  // A scan lists thousands of folders a second.
  const TimePoint long_ago = now - (records_.size() > 4096 ? 1s : 5s);
  const auto is_old = [&](const Record& record) { return record.under_way == 0 && record.ended < long_ago; };
  std::erase_if(records_, [&](const auto& each) { return std::ranges::all_of(each.second, is_old); });
}

}  // namespace pagewarm::storage
