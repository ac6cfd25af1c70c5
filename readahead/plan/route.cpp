#include "readahead/plan/route.h"

#include <algorithm>

namespace pagewarm::plan {

void Route::move(Position position, TimePoint now) {
  const PageId from = position_.page;
  if (position.page.chapter != from.chapter) {
    next_.reset();
  } else if (position.page.page > from.page) {
    // One long pause, which may be a wait for the storage, must not make a quick reader look slow.
    const auto turns = static_cast<Duration::rep>(position.page.page - from.page);
    const Duration turn = std::min((now - moved_at_) / turns, 2 * pace_);
    pace_ = std::clamp<Duration>(pace_ + (turn - pace_) / 6, 20ms, 1min);
  }
  position_ = position;
  moved_at_ = now;
}

void Route::aim(Reach reach, std::optional<ChapterId> next) {
  reach_ = reach;
  next_ = next;
}

// In a folder each page may hold a descriptor. In one file the window must span a volume, or a service that reads all
// of it at once would never get the next one warmed.
std::size_t Route::most_pages(const Ledger& ledger) const {
  return ledger.chapter(position_.page.chapter).is_one_file ? 1024 : 192;
}

std::optional<PageId> Route::ahead(const Ledger& ledger, std::size_t steps) const {
  if (reach_ == Reach::none || steps >= (reach_ == Reach::glance ? glance_pages : most_pages(ledger)))
    return std::nullopt;
  const std::size_t page = position_.page.page + steps + (position_.kind == Position::Kind::reading ? 1 : 0);
  const std::size_t pages = ledger.chapter(position_.page.chapter).pages.size();
  if (page < pages) return PageId{position_.page.chapter, page};
  if (reach_ != Reach::onward || !next_ || page - pages >= ledger.chapter(*next_).pages.size()) return std::nullopt;
  return PageId{*next_, page - pages};
}

std::vector<Want> Route::wants(const Ledger& ledger, std::uint64_t share_bytes, TimePoint now) const {
  // A reader who has gone quiet slips down the queue.
  const Duration turn = std::max(pace_, (now - moved_at_) / 8);
  std::vector<Want> wants;
  std::uint64_t bytes = 0;
  const auto add = [&](PageId id, std::size_t distance) {
    const Ledger::Page& page = ledger.page(id);
    const bool is_settled = page.state == Ledger::Page::State::warm || page.state == Ledger::Page::State::taken;
    bytes += is_settled ? page.unread : ledger.expected_bytes(id);
    if (bytes > share_bytes && !wants.empty()) return false;
    wants.push_back({id, distance, turn * static_cast<Duration::rep>(distance)});
    return true;
  };

  for (std::size_t steps = 0; const std::optional<PageId> page = ahead(ledger, steps); ++steps) {
    if (!add(*page, steps + 1)) return wants;
  }
  const auto [chapter, at] = position_.page;
  if (reach_ != Reach::onward) return wants;
  for (std::size_t back = 1; back <= std::min(pages_behind, at); ++back)
    add({chapter, at - back}, most_pages(ledger) + back);
  return wants;
}

bool Route::is_refilling(const Ledger& ledger, std::uint64_t share_bytes) {
  const Lead now = lead(ledger);
  const std::optional<PageId> gap = ahead(ledger, now.pages);
  const bool is_full =
      now.pages >= most_pages(ledger) || (gap && now.unread_bytes + ledger.expected_bytes(*gap) > share_bytes);
  const bool is_low = now.pages <= most_pages(ledger) / 2 && now.unread_bytes <= share_bytes / 2;
  // A short lead cannot afford to be halved.
  is_resting_ = now.pages > 4 * glance_pages && !is_low && (is_resting_ || is_full);
  return !is_resting_;
}

Route::Lead Route::lead(const Ledger& ledger) const {
  Lead lead;
  for (; const std::optional<PageId> id = ahead(ledger, lead.pages); ++lead.pages) {
    const Ledger::Page& page = ledger.page(*id);
    if (page.state != Ledger::Page::State::warm && page.state != Ledger::Page::State::taken) break;
    lead.bytes += page.bytes;
    lead.unread_bytes += page.unread;
  }
  return lead;
}

bool Route::comes_next(PageId page) const {
  const auto [chapter, at] = position_.page;
  return page.chapter == chapter && page.page > at && page.page <= at + glance_pages;
}

bool Route::is_near(const Ledger& ledger, PageId page) const {
  if (page.chapter != position_.page.chapter) return page.chapter == next_;
  // Preloads arrive out of order, so a little more is kept behind than is wanted.
  const std::size_t at = position_.page.page;
  return page.page + 3 * pages_behind >= at && page.page <= at + most_pages(ledger) + 3 * pages_behind;
}

}  // namespace pagewarm::plan
