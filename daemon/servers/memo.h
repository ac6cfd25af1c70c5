#pragma once

#include <optional>
#include <string>
#include <unordered_map>
#include <utility>

#include "base/time.h"

namespace pagewarm::servers {

/// Answers that seldom change, kept so that a list does not cost a request for each of its titles every time. A key
/// includes whatever shows that its answer is out of date.
template <class T>
class Memo {
 public:
  explicit Memo(Duration lifetime = 6h) : lifetime_(lifetime) {}

  /// `ask` gives nothing if it got no answer. That is not kept, and reads as an empty `T`.
  template <class Ask>
  T get(const std::string& key, Ask ask) {
    const TimePoint now = Clock::now();
    if (const auto kept = kept_.find(key); kept != kept_.end() && kept->second.until > now) return kept->second.answer;
    const std::optional<T> answer = ask();
    if (!answer) return {};
    std::erase_if(kept_, [&](const auto& kept) { return kept.second.until <= now; });
    if (kept_.size() >= capacity) kept_.erase(kept_.begin());
    kept_[key] = {*answer, now + lifetime_};
    return *answer;
  }

 private:
  struct Kept {
    T answer;
    TimePoint until;
  };
  static constexpr std::size_t capacity = 5000;

  const Duration lifetime_;
  std::unordered_map<std::string, Kept> kept_;
};

}  // namespace pagewarm::servers
