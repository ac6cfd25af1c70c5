#include "readahead/follow/sentinels.h"

#include <algorithm>

namespace pagewarm::engine {

using storage::CacheReport;

void Sentinels::place(const Chapter& chapter, std::span<const Extent> on_deck, std::uint64_t memory_page) {
  // Some services read the start of every entry each time that they open an archive.
  constexpr std::uint64_t header_bytes = 12 << 10;
  std::vector<std::uint64_t> offsets;
  sentinels_.clear();
  for (const formats::Page& page : chapter.shape->pages) {
    // Its memory page must not reach the next entry's header.
    const std::uint64_t length = page.stored.length;
    const std::uint64_t offset = page.stored.offset + std::min(length / 4 * 3, length - std::min(length, memory_page));
    const std::uint64_t start = offset / memory_page * memory_page;
    const auto holds_it = [&](const formats::Range& range) {
      return range.file == chapter.path && start < range.extent.end() && range.extent.offset < start + memory_page;
    };
    const bool is_in_header = !chapter.is_sliced() && length < header_bytes + std::max(header_bytes, 2 * memory_page);
    const auto held = std::ranges::upper_bound(on_deck, start, {}, &Extent::end);
    const bool is_on_deck = held != on_deck.end() && held->offset < start + memory_page;
    sentinels_.push_back({.is_resident = is_on_deck || chapter.parts[offsets.size()].was_cached,
                          .is_in_opening = is_in_header || std::ranges::any_of(chapter.shape->opening, holds_it)});
    offsets.push_back(offset);
  }
  offsets_ = std::make_shared<const std::vector<std::uint64_t>>(std::move(offsets));
  version_ = chapter.version;
}

storage::CacheWatch Sentinels::question(Chapter& chapter, const Window* window, std::size_t arms, bool has_news,
                                        const Env& env) {
  bool is_opening_masked = false, is_all_masked = true;
  for (std::size_t index = chapter.parts.size(); index-- > 0;) {
    Part& part = chapter.parts[index];
    const bool is_masked = std::exchange(part.is_touched, part.is_being_touched()) || part.is_being_touched();
    is_all_masked = is_all_masked && is_masked;
    if (index >= chapter.pages()) is_opening_masked |= is_masked && !chapter.has_own_file(index);
    if (index < chapter.pages())
      sentinels_[index].is_masked = is_masked || (is_opening_masked && sentinels_[index].is_in_opening);
  }
  if (is_all_masked || chapter.deck_jobs > 0) blinded = env.now();
  storage::CacheWatch question{chapter.version, chapter.path, chapter.file, offsets_, has_news || is_all_masked};

  // All around the reader, and the rest evenly, to see where a jump lands.
  const std::size_t at = window != nullptr ? window->page : 0, held = window != nullptr ? window->held : 0;
  const std::size_t first = at - std::min(at, arms / 14), end = at + arms / 3 + 3;
  const std::size_t stride = chapter.pages() / (arms / 2 + 1) + 1;
  for (std::size_t page = 0; page < chapter.pages(); ++page) {
    if ((page < first || page >= end) && page % stride != 0) continue;
    const Part& part = chapter.parts[page];
    const bool is_warm = (part.was_cached || sentinels_[page].is_resident) && part.reads == 0 &&
                         env.now() - part.checked < env.policy.linger;
    question.arms.push_back({static_cast<std::uint32_t>(page), is_warm || page - at < held});
  }
  return question;
}

bool Sentinels::has_lost_a_held_page(const CacheReport& report, const Chapter& chapter) const {
  for (std::size_t page = 0; page < std::min(sentinels_.size(), report.sentinels.size()); ++page) {
    if (sentinels_[page].is_armed && !chapter.parts[page].holds.empty() && !report.sentinels[page].is_resident)
      return true;
  }
  return false;
}

std::vector<Sentinels::Sign> Sentinels::signs_in(const CacheReport& report, const Chapter& chapter, std::size_t next,
                                                 bool may_follow_an_open) {
  const bool is_opening_touched =
      std::ranges::any_of(std::span(chapter.parts).subspan(chapter.pages()),
                          [](const Part& part) { return part.is_touched || part.is_being_touched(); });
  const bool deck_may_hold = chapter.disk->holds == true;
  const bool has_dropped_holds =
      may_follow_an_open && chapter.disk->needs_open_files() && !deck_may_hold && has_lost_a_held_page(report, chapter);
  std::vector<Sign> signs;
  for (Sentinel& sentinel : sentinels_) {
    const std::size_t page = signs.size();
    const Part& part = chapter.parts[page];
    const CacheReport::Sentinel now = page < report.sentinels.size() ? report.sentinels[page] : CacheReport::Sentinel{};
    const bool is_touched = part.is_touched || chapter.deck_jobs > 0 || (is_opening_touched && sentinel.is_in_opening);
    sentinel.may_be_ours |= sentinel.is_masked;
    const bool shows_use = sentinel.is_armed && now.was_mapped;
    const bool shows_arrival = report.knows_residency && !sentinel.is_resident && !sentinel.may_be_ours;
    // Dropped from the cache and back again, as after an open on many FUSE mounts. Reclaim unmaps a held page too, but
    // that stays with no reader's help.
    const bool may_have_left = has_dropped_holds || (!deck_may_hold && part.holds.empty());
    const bool shows_return = may_have_left && report.knows_residency && sentinel.is_armed && !now.was_mapped &&
                              page - next < chapter.pages_near();

    Sign sign = shows_use || shows_arrival ? Sign::unread : Sign::hidden;
    if (shows_use && now.is_referenced) sign = Sign::read_warm;
    if ((shows_arrival || shows_return) && now.is_resident) sign = Sign::read_cold;
    signs.push_back(sentinel.is_masked || is_touched || part.is_being_touched() ? Sign::hidden : sign);

    if (report.knows_residency && !is_touched)
      std::tie(sentinel.is_resident, sentinel.may_be_ours) = std::pair(now.is_resident, false);
    sentinel.is_armed = now.is_mapped && !is_touched;
  }
  return signs;
}

bool Sentinels::are_cached(std::size_t first, std::size_t end) const {
  return std::ranges::all_of(std::span(sentinels_).subspan(first, end - first), &Sentinel::is_resident);
}

void Sentinels::disarm() {
  for (Sentinel& sentinel : sentinels_) sentinel.is_armed = false;
}

}  // namespace pagewarm::engine
