#include "readahead/storage/own_calls.h"

namespace pagewarm::storage {

OwnCalls::Scope::Scope(OwnCalls& calls, const Path& path, Call call) : calls_(calls), path_(path), call_(call) {
  const std::lock_guard lock(calls_.mutex_);
  ++calls_.records_[static_cast<int>(call_)][path_].under_way;
}

OwnCalls::Scope::~Scope() {
  const TimePoint now = Clock::now();
  const std::lock_guard lock(calls_.mutex_);
  Record& record = calls_.records_[static_cast<int>(call_)][path_];
  --record.under_way;
  record.ended = now;
  calls_.forget_old(now);
}

bool OwnCalls::made(const Path& path, Call call, TimePoint since) const {
  const std::lock_guard lock(mutex_);
  const Records& records = records_[static_cast<int>(call)];
  const auto found = records.find(path);
  return found != records.end() && (found->second.under_way > 0 || found->second.ended >= since);
}

void OwnCalls::forget_old(TimePoint now) {
  if (now < next_tidy_) return;
  next_tidy_ = now + 1s;
  for (Records& records : records_) {
    std::erase_if(records,
                  [&](const auto& each) { return each.second.under_way == 0 && each.second.ended < now - 5s; });
  }
}

}  // namespace pagewarm::storage
