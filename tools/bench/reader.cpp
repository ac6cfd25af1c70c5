#include "tools/bench/reader.h"

#include <algorithm>

namespace pagewarm::bench {

Reader::Reader(std::span<const SharedChapter> chapters, Pace pace) : pace_(pace) {
  for (const SharedChapter& chapter : chapters) {
    const std::size_t start = turns_.size();
    for (const Page& page : *chapter) turns_.push_back({&page, start, start + chapter->size()});
  }
}

std::vector<std::size_t> Reader::advance(TimePoint now, Tally& tally) {
  std::vector<std::size_t> wanted;
  while (!is_done() && (!thinks_until_ || *thinks_until_ <= now)) {
    const Turn& turn = turns_[current_];
    if (thinks_until_) {
      thinks_until_.reset();
      turned_ = now;
      while (requested_ < std::min(current_ + 1 + pace_.ahead, turn.chapter_end)) wanted.push_back(requested_++);
    }
    if (!turn.arrived) break;
    look_at_page(tally);
  }
  return wanted;
}

void Reader::look_at_page(Tally& tally) {
  const Turn& turn = turns_[current_];
  const TimePoint shown = std::max(turned_, *turn.arrived);
  if (!turn.failed) {
    tally.wait.push_back(to_ms(shown - turned_));
    if (current_ == turn.chapter_start) tally.first_page.push_back(tally.wait.back());
    last_seen_ = turn.page;
  }
  thinks_until_ = shown + pace_.think;
  ++current_;
}

void Reader::arrived(const Fetched& fetched) {
  Turn& turn = turns_[fetched.fetch.turn];
  turn.arrived = fetched.ended;
  turn.failed = fetched.failure.has_value();
}

}  // namespace pagewarm::bench
