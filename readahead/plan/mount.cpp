#include "readahead/plan/mount.h"

#include <fmt/core.h>

#include <algorithm>

namespace pagewarm::plan {

void Mount::replace(storage::Mount info) {
  info_ = std::move(info);
  ++mounting_;
  benefits_ = {};
  allowance = max_allowance;
  seeks_ = transfers_ = {};
  first_read_.reset();
  refusal_to_hold.reset();
}

bool Mount::is_slow(const Timing& timing) const {
  if (timing.residency == storage::Residency::warm) return false;
  if (!timing.wait) return timing.residency == storage::Residency::cold;
  // A chunk stands in for a seek where no file is opened for each page, but on a slow link it takes much longer.
  const Duration seek = first_read_.value_or(std::min<Duration>(slots.limit(chunk_lane).unqueued(), 100ms));
  return *timing.wait >= std::max<Duration>(seek * 3 / 4, 20ms);
}

void Mount::note_warmed_page(Audience audience, bool was_slow, TimePoint now) {
  constexpr int convinced = 4, max_trust = 16;
  // Where the kernel keeps the cache for certain, a slow page is the service's doing, or an eviction.
  if (!needs_open_files()) return;
  Benefit& it = benefits_[static_cast<std::size_t>(audience)];
  it.doubt = std::clamp(it.doubt + (was_slow ? 1 : -2), -max_trust, convinced);
  if (it.doubt <= 0) it.is_lacking = false;
  if (it.doubt < convinced) return;
  it.is_lacking = true;
  it.next_trial = now + 30min;
}

bool Mount::is_worth_warming(Audience audience, TimePoint now) const {
  if (info_.retention() == storage::Retention::never) return false;
  return !benefit(audience).is_lacking || now >= benefit(audience).next_trial;
}

Helps Mount::helps() const {
  if (info_.retention() == storage::Retention::never || benefit(Audience::own_readers).is_lacking) return Helps::nobody;
  return benefit(Audience::neighbours).is_lacking ? Helps::own_readers : Helps::everyone;
}

std::optional<std::string> Mount::advice() const {
  if (helps() == Helps::everyone) return std::nullopt;
  const std::string_view what = helps() == Helps::nobody
                                    ? "keeps nothing that is warmed, so read-ahead is off there"
                                    : "gives other programs warmed pages no sooner than cold ones, so read-ahead for "
                                      "them is off there";
  return fmt::format("{} ({}) {}. To change that, {}", info_.point, info_.type, what, info_.way_to_keep_cache());
}

std::optional<std::string> Mount::obstacle_to_holding() const {
  if (info_.retention() != storage::Retention::while_open) return advice();
  return fmt::format(
      "{} ({}) keeps a file's cache only while the file is open, so nothing is held there. To change "
      "that, {}",
      info_.point, info_.type, info_.way_to_keep_cache());
}

bool Mount::note_io(Duration idle, Duration took, TimePoint now) {
  last_io = now;
  const Duration usual = std::max(slots.limit(head_lane).unqueued(), slots.limit(chunk_lane).unqueued());
  if (idle < 5s || took < std::max<Duration>(2s, 4 * usual) || took > 2min) return false;
  // Down only slowly, since a mere stall after a pause looks the same.
  wake_time = std::max(took, wake_time * 7 / 8);
  seeks_ = transfers_ = {};
  return true;
}

void Mount::note_read(Duration took, std::uint64_t bytes_meanwhile, bool was_a_seek, TimePoint now) {
  if (now - took < last_wake) return;
  std::vector<TimedRead>& reads = was_a_seek ? seeks_ : transfers_;
  if (reads.size() == 16) reads.erase(reads.begin());
  reads.push_back({took, std::max<std::uint64_t>(bytes_meanwhile, 1)});
}

Duration Mount::time_for_a_cold_page(std::uint64_t bytes, bool needs_a_seek) const {
  const auto quantile = [](std::vector<TimedRead> reads, std::ptrdiff_t one_in, const auto& measure) {
    if (reads.empty()) return 0.0;
    const auto place = reads.begin() + std::ssize(reads) / one_in;
    std::ranges::nth_element(reads, place, {}, measure);
    return measure(*place);
  };
  const double seconds_a_byte = quantile(
      transfers_, 2, [](const TimedRead& read) { return to_seconds(read.took) / static_cast<double>(read.bytes); });
  const auto transfer = [&](std::uint64_t size) { return seconds_a_byte * static_cast<double>(size); };
  // The lower quartile, since read-ahead's seeks queue behind each other, and a lone reader's do not.
  const double seek =
      quantile(seeks_, 4, [&](const TimedRead& read) { return to_seconds(read.took) - transfer(read.bytes); });
  return from_seconds((needs_a_seek ? std::max(seek, 0.0) : 0) + transfer(bytes));
}

}  // namespace pagewarm::plan
