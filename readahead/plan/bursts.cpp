#include "readahead/plan/bursts.h"

#include <algorithm>
#include <functional>
#include <tuple>
#include <utility>

#include "readahead/plan/chapter_place.h"

namespace pagewarm::plan {
namespace {

/// Longer than a lookup and an open on a distant share, and shorter than any page turn.
constexpr Duration pause_before_open = 120ms;
/// In a file that stays open the wait for the storage cannot be taken out of a pause, so it takes a longer one.
constexpr Duration pause_while_open = 200ms;
/// The first reads of an archive, for its signature, its directory and a page, each wait for a seek.
constexpr Duration seeks_after_open = 1s;
constexpr std::size_t reads_in_a_stream = 150;
constexpr std::size_t remembered_spans = 8, remembered_pages = 32;

}  // namespace

bool Bursts::note(std::string_view page, std::optional<TimePoint> opened, TimePoint now) {
  const bool one_file = page.empty();
  const bool held = one_file && !opened && reads_ > 0;
  const TimePoint asked = opened.value_or(now);
  const bool paused = held ? now - asked_ >= seeks_after_open && begins_burst(now, pause_while_open)
                           : begins_burst(asked, pause_before_open) || preloads(page, asked);
  const bool step = one_file ? !held || paused : turns_to(page, opened.has_value());
  if (step) {
    ++steps_;
    page_ = page;
    if (!held) std::tie(asked_, answered_) = std::pair(asked, now);
  }
  if (step && paused) {
    ++count_;
    burst_began_ = asked;
  }
  if (one_file && reads_ > 0) (now - last() < pause_before_open ? busy_ : idle_) += now - last();
  ++reads_;
  extend_spans(now);
  return step;
}

bool Bursts::streamed() const { return reads_ >= reads_in_a_stream && mostly_busy(); }

// Pages that load side by side take turns at being read, and one page may be fetched in several ranges.
bool Bursts::turns_to(std::string_view page, bool opened) {
  const std::size_t hash = std::hash<std::string_view>{}(page);
  const bool is_latest = !recent_.empty() && recent_.back() == hash;
  if (is_latest || (!opened && std::ranges::find(recent_, hash) != recent_.end())) return false;
  recent_.push_back(hash);
  if (recent_.size() > remembered_pages) recent_.erase(recent_.begin());
  return true;
}

bool Bursts::begins_burst(TimePoint asked, Duration pause) const {
  if (spans_.empty()) return true;
  const auto reads_just_before = [&](const Span& span) { return span.from <= asked && span.to > asked - pause; };
  return asked - burst_began_ >= pause && std::ranges::none_of(spans_, reads_just_before);
}

// Where a page takes longer to arrive than to read, there is no silence. But the next page is asked for in its own
// time, with the last still on its way.
bool Bursts::preloads(std::string_view page, TimePoint asked) const {
  if (asked - asked_ < pause_before_open || asked >= answered_) return false;
  return page.empty() || ChapterPlace(page_).comes_just_before(ChapterPlace(page));
}

void Bursts::extend_spans(TimePoint now) {
  if (spans_.empty() || now - last() >= pause_before_open) spans_.push_back({now, now});
  if (spans_.size() > remembered_spans) spans_.erase(spans_.begin());
  spans_.back().to = now;
}

}  // namespace pagewarm::plan
