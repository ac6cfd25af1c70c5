#include "daemon/serve/errands.h"

#include <fmt/core.h>

namespace pagewarm::serve {

Errands::Place Errands::add(const http::ExchangePtr& exchange, const storage::Path& path,
                            std::function<void()> too_late) {
  Errand& errand = timely_.emplace_back();
  errand.exchange = exchange;
  errand.path = path;
  errand.deadline = Clock::now() + timeout_;
  errand.too_late = std::move(too_late);
  if (!timer_.is_set()) timer_.after(timeout_);
  return std::prev(timely_.end());
}

bool Errands::remove(Place errand) {
  const bool is_wanted = !errand->is_late && !errand->exchange->is_over();
  (errand->is_late ? late_ : timely_).erase(errand);
  return is_wanted;
}

void Errands::refuse(Place errand) {
  errand->exchange->reply_error({Fault::overloaded, "too many requests are waiting for this storage; try again later"});
  remove(errand);
}

void Errands::expire() {
  const TimePoint now = Clock::now();
  while (!timely_.empty() && timely_.front().deadline <= now) {
    answer_oldest({Fault::timeout, fmt::format("the storage did not answer within {:g} s: check the NAS and its mount, "
                                               "or raise --storage-timeout",
                                               to_seconds(timeout_))});
  }
  if (!timely_.empty()) timer_.after(timely_.front().deadline - now);
}

void Errands::give_up() {
  while (!timely_.empty()) answer_oldest({Fault::overloaded, "pagewarmd is stopping; try again later"});
}

void Errands::answer_oldest(const Error& error) {
  late_.splice(late_.end(), timely_, timely_.begin());
  Errand& errand = late_.back();
  errand.is_late = true;
  if (errand.too_late) errand.too_late();
  if (error.fault == Fault::timeout) outages_.failed(errand.path, error);
  errand.exchange->reply_error(error);
}

}  // namespace pagewarm::serve
