#include "daemon/watch/changes.h"

#include <algorithm>
#include <utility>

namespace pagewarm::watch {

void Changes::add_departure(Change change, std::uint32_t cookie, TimePoint now) {
  constexpr std::size_t max_waiting = 64;
  if (cookie == 0) return add_arrival(std::move(change), 0, now);
  if (waiting_.size() == max_waiting) give_up_on([](const Departure&) { return true; }, now);
  waiting_.push_back({std::move(change), cookie, now});
}

void Changes::add_arrival(Change change, std::uint32_t cookie, TimePoint now) {
  if (const auto other = std::ranges::find(waiting_, cookie, &Departure::cookie); other != waiting_.end()) {
    change.kind = Change::Kind::renamed;
    change.from = std::move(other->change.path);
    waiting_.erase(other);
  }
  give_up_on([&](const Departure& each) { return each.change.path.contains(change.path); }, now);
  pass_on(change, now);
}

bool Changes::expire(TimePoint now) {
  give_up_on([&](const Departure& each) { return now - each.at >= pairing_time; }, now);
  return !waiting_.empty();
}

void Changes::give_up_on(const std::function<bool(const Departure&)>& is_over, TimePoint now) {
  for (auto at = waiting_.begin(); at != waiting_.end();) {
    if (!is_over(*at)) {
      ++at;
      continue;
    }
    pass_on(at->change, now);
    at = waiting_.erase(at);
  }
}

// A union makes a change on each branch that has the name, and then reports it itself.
void Changes::pass_on(const Change& change, TimePoint now) {
  const bool is_said_once = change.is_folder || change.kind == Change::Kind::renamed;
  const bool is_repeat = is_said_once && change == last_ && now - last_at_ < 1s;
  last_ = change;
  last_at_ = now;
  if (!is_repeat) listener_(change);
}

}  // namespace pagewarm::watch
