#include "readahead/plan/locator.h"

#include <algorithm>
#include <numeric>

namespace pagewarm::plan {
namespace {

using storage::CacheReport;
using storage::Residency;

const Client neighbour;

/// Reading a sentinel's flag costs the kernel about 20 µs.
constexpr std::size_t max_armed = 1024, max_armed_in_a_chapter = 112;
/// How far past a cold read the kernel's own read-ahead may have got.
constexpr std::uint64_t spill_bytes = 4 << 20;
/// As many read events as this are more than one page makes.
constexpr std::size_t long_burst = 16;
constexpr std::size_t probes_at_a_time = 6, max_probes = 128;

std::shared_ptr<const std::vector<std::uint64_t>> place_sentinels(Chapter& chapter, std::uint64_t memory_page) {
  std::vector<storage::Extent> opening;
  for (std::size_t part = chapter.pages(); part < chapter.first_header_part(); ++part) {
    if (!chapter.has_own_file(part)) opening.push_back(chapter.extents_of(part).front());
  }
  std::vector<std::uint64_t> offsets;
  offsets.reserve(chapter.pages());
  for (const formats::Page& page : chapter.shape->pages) {
    // Its memory page must not reach the next entry's header.
    const std::uint64_t length = page.stored.length;
    const std::uint64_t offset = page.stored.offset + std::min(length / 4 * 3, length - std::min(length, memory_page));
    const std::uint64_t start = offset / memory_page * memory_page;
    const auto holds_it = [&](storage::Extent part) { return start < part.end() && part.offset < start + memory_page; };
    const bool is_in_header =
        !chapter.is_sliced() && length < Chapter::header_bytes + std::max(Chapter::header_bytes, 2 * memory_page);
    chapter.parts[offsets.size()].sentinel.is_in_opening = is_in_header || std::ranges::any_of(opening, holds_it);
    offsets.push_back(offset);
  }
  return std::make_shared<const std::vector<std::uint64_t>>(std::move(offsets));
}

bool is_masked(const Part& part) { return part.sentinel.was_touched || part.sentinel.is_touched || part.reads > 0; }

std::size_t pages_in_spill(const Chapter& chapter) {
  return static_cast<std::size_t>(spill_bytes * chapter.pages() /
                                  std::max<std::uint64_t>(chapter.shape->attributes.size, 1));
}

/// 1/2, 1/4, 3/4, 1/8 and so on of `count`: each halves the largest gap that is left.
std::size_t nth_probe(std::size_t n, std::size_t count) {
  double fraction = 0;
  for (double weight = 0.5; n > 0; n /= 2, weight /= 2) fraction += weight * static_cast<double>(n % 2);
  return static_cast<std::size_t>(fraction * static_cast<double>(count));
}

}  // namespace

void Locator::inspect_within(const ChapterPtr& chapter, Duration delay) {
  Watched& watched = mounts_[chapter->mount];
  if (chapter->burst.has_news && !std::exchange(chapter->is_watched, true)) watched.chapters.push_back(chapter);
  if (!chapter->is_watched) return;
  watched.due = std::min(watched.due, env_.now() + delay);
  env_.run_by(std::max(watched.due, watched.not_before));
}

void Locator::run() {
  for (auto& [mount, watched] : mounts_) {
    if (watched.is_inspecting || watched.due == TimePoint::max()) continue;
    const TimePoint when = std::max(watched.due, watched.not_before);
    when <= env_.now() ? inspect(*mount, watched) : env_.run_by(when);
  }
}

void Locator::tick() {
  for (auto& [mount, watched] : mounts_) {
    const auto is_left = [&, mount = mount](const ChapterPtr& chapter) {
      // A scan leaves many files behind it, and a reader who has moved on leaves one.
      const bool is_wanted =
          chapter->neighbour != nullptr && (chapter->neighbour->is_trusted() || watched.chapters.size() <= 16);
      const Duration silence = env_.now() - chapter->used;
      if (chapter->shape && chapter->mount == mount && silence < (is_wanted ? Scheduler::linger : 5s)) return false;
      chapter->is_watched = false;
      for (Part& part : chapter->parts) part.sentinel.is_armed = false;
      return true;
    };
    if (std::erase_if(watched.chapters, is_left) > 0) watched.due = env_.now();
  }
}

bool Locator::is_at_rest() const {
  return std::ranges::all_of(mounts_, [](const auto& each) { return each.second.chapters.empty(); });
}

// Flags can only be cleared all together, so every inspection covers every file of its mount.
void Locator::inspect(Mount& mount, Watched& watched) {
  const std::size_t share =
      std::clamp<std::size_t>(max_armed / (watched.chapters.size() + 1), 6, max_armed_in_a_chapter);
  std::vector<storage::CacheWatch> watches;
  std::vector<Asked> asked;
  for (const ChapterPtr& chapter : watched.chapters) {
    if (!chapter->shape) continue;
    const bool is_first = !chapter->sentinels;
    if (is_first) chapter->sentinels = place_sentinels(*chapter, scheduler_.limits.memory_page_bytes);
    for (Part& part : chapter->parts) part.sentinel.was_touched = std::exchange(part.sentinel.is_touched, false);
    for (std::size_t part = 0; part < chapter->parts.size(); ++part) {
      if (chapter->parts[part].reads > 0 || chapter->parts[part].holding == Part::Holding::asked) chapter->touch(part);
    }
    asked.push_back({chapter, chapter->version, std::exchange(chapter->burst.has_news, false), is_first});
    watches.push_back({chapter->version, chapter->path, chapter->file, chapter->sentinels, asked.back().has_news,
                       sentinels_to_arm(*chapter, share)});
  }

  watched.is_inspecting = true;
  watched.due = TimePoint::max();
  const auto done = [this, &watched, asked, began = env_.now()](Result<std::vector<CacheReport>> reports) {
    watched.is_inspecting = false;
    watched.not_before = env_.now() + std::clamp<Duration>(3 * (env_.now() - began), 10ms, 20ms * asked.size() + 10ms);
    for (std::size_t at = 0; at < asked.size(); ++at) {
      if (asked[at].chapter->version != asked[at].version) continue;
      if (reports && asked[at].has_news) asked[at].chapter->mount->shows_residency = (*reports)[at].knows_residency;
      interpret(asked[at], reports ? (*reports)[at] : CacheReport{});
    }
    env_.run_by(env_.now());
  };
  env_.inspect(mount.info(), std::move(watches), done);
}

// All around the reader, and the rest evenly, to see where a jump lands.
std::vector<storage::CacheWatch::Arm> Locator::sentinels_to_arm(const Chapter& chapter, std::size_t count) const {
  const std::size_t at = readers_.last_page(neighbour, chapter).value_or(0);
  const std::size_t first = at - std::min(at, count / 14), end = at + count / 3 + 3;
  const std::size_t stride = chapter.pages() / (count / 2 + 1) + 1;
  std::vector<storage::CacheWatch::Arm> arms;
  for (std::size_t page = 0; page < chapter.pages(); ++page) {
    const Part& part = chapter.parts[page];
    if ((page < first || page >= end) && page % stride != 0) continue;
    const bool may_be_evicted = !part.hold && env_.now() - part.checked >= Scheduler::linger;
    arms.push_back({static_cast<std::uint32_t>(page), part.sentinel.is_resident && part.reads == 0 && !may_be_evicted});
  }
  return arms;
}

void Locator::interpret(const Asked& asked, const CacheReport& report) {
  const ChapterPtr& chapter = asked.chapter;
  Chapter::Burst& burst = chapter->burst;
  const std::optional<std::size_t> at = readers_.last_page(neighbour, *chapter);
  std::vector<Residency> read = pages_read(*chapter, report, at ? *at + 1 : 0);
  if (!asked.has_news && !burst.has_news) return;  // Another daemon's warming raises no event.

  // What was cached before anyone looked says nothing, unless reading it is what took so long.
  const auto count =
      static_cast<std::size_t>(std::ranges::count_if(read, [](auto each) { return each != Residency::unknown; }));
  if (asked.is_first && 10 * count >= 9 * chapter->pages() && burst.reads < long_burst) {
    read.clear();
    burst.could_be_missed = true;
  }
  follow(chapter, read, at, asked.is_first);
  if (burst.is_over && !burst.has_news) estimate(chapter, at, report.knows_residency);
}

/// For each page, whether it was `warm` or `cold` when it was read since the last inspection; `unknown` if it was not.
std::vector<Residency> Locator::pages_read(Chapter& chapter, const CacheReport& report, std::size_t next) {
  std::vector<Residency> read(chapter.pages(), Residency::unknown);
  for (std::size_t page = 0; page < chapter.pages(); ++page) {
    Part& part = chapter.parts[page];
    Part::Sentinel& sentinel = part.sentinel;
    const CacheReport::Sentinel now = page < report.sentinels.size() ? report.sentinels[page] : CacheReport::Sentinel{};
    sentinel.may_be_ours |= sentinel.was_touched;
    const bool shows_use = sentinel.is_armed && now.was_mapped,
               shows_arrival = report.knows_residency && !sentinel.is_resident && !sentinel.may_be_ours;
    // Dropped from the cache and back again, as after an open on many FUSE mounts.
    const bool shows_return = report.knows_residency && sentinel.is_armed && !now.was_mapped && !part.hold &&
                              page - next < chapter.pages_near();
    if (!is_masked(part) && shows_use && now.is_referenced) read[page] = Residency::warm;
    if (!is_masked(part) && (shows_arrival || shows_return) && now.is_resident) read[page] = Residency::cold;
    if (page == next && (is_masked(part) || !(shows_use || shows_arrival))) chapter.burst.could_be_missed = true;

    if (report.knows_residency && !sentinel.is_touched) {
      sentinel.is_resident = now.is_resident;
      sentinel.may_be_ours = false;
    }
    sentinel.is_armed = now.is_mapped && !sentinel.is_touched;
  }
  return read;
}

void Locator::follow(const ChapterPtr& chapter, const std::vector<Residency>& read, std::optional<std::size_t> at,
                     bool is_first) {
  std::vector<Span> spans;
  for (std::size_t page = 0; page < read.size(); ++page) {
    if (read[page] == Residency::unknown) continue;
    ++chapter->visit.pages;
    std::size_t before = page;
    while (before > 0 && read[before - 1] == Residency::unknown && is_masked(chapter->parts[before - 1])) --before;
    if (spans.empty() || spans.back().last + 1 < before) spans.push_back({page});
    spans.back().last = page;
    spans.back().was_cold = read[page] == Residency::cold;
  }
  const std::size_t spill = pages_in_spill(*chapter);
  const auto goes_on = [&](const Span& span) {
    return at && span.last > *at &&
           span.first <= *at + chapter->pages_near() + (read[span.first] == Residency::cold ? spill : 0);
  };
  const auto likelihood = [&](const Span& span) {
    const bool only_opens = chapter->parts[span.last].sentinel.is_in_opening;
    return std::tuple(goes_on(span), !only_opens, goes_on(span) ? 0 : span.last - span.first);
  };
  const auto likeliest = std::ranges::max_element(spans, {}, likelihood);
  if (likeliest == spans.end()) return;

  Span span = *likeliest;
  Chapter::Burst& burst = chapter->burst;
  const bool is_jump = !goes_on(span), only_opens = chapter->parts[span.last].sentinel.is_in_opening;
  // A burst leads to one place. What else it brings in is an index, or the kernel reading on. But a player reads the
  // index first, and that may have been all there was to see.
  const bool leaves_an_index = at && span.first < *at && chapter->parts[*at].sentinel.is_in_opening && !only_opens;
  if (is_jump && at && !leaves_an_index && (burst.is_explained || (only_opens && span.first > *at))) {
    if (!burst.is_silent) access(chapter, *at, *at, true);
    return;
  }
  if (span.was_cold && span.last + 1 < chapter->pages()) {
    std::size_t sure = span.last;
    while (sure > span.first && span.last - sure < spill && read[sure - 1] == Residency::cold) --sure;
    if (sure > span.first && read[sure - 1] == Residency::warm) --sure;
    span.last = goes_on(span) ? std::max(sure, *at + 1) : sure;
  }
  const bool is_a_reader = readers_.seems_a_reader(neighbour, *chapter, span.last - span.first + 1);
  for (std::size_t page = span.first; page <= span.last; ++page) {
    Timing timing = burst.is_over ? burst.timing : Timing{};
    timing.residency = read[page];
    scheduler_.use(*chapter, page, Audience::neighbours, timing, is_a_reader);
  }
  burst.is_explained = true;
  // Another daemon's warming brings cold pages in too, but leaves warm ones alone.
  if (burst.is_silent && span.was_cold) burst.follows_a_pause = false;
  access(chapter, is_jump ? span.first : *at + 1, span.last, !is_first || (spans.size() == 1 && !only_opens));
}

/// The burst is over. If no sentinel has explained it, that is a page, or else only a look at the directory.
void Locator::estimate(const ChapterPtr& chapter, std::optional<std::size_t> at, bool knows_residency) {
  Chapter::Burst& burst = chapter->burst;
  const bool is_unexplained = !std::exchange(burst.is_explained, true);
  const bool is_slow = chapter->mount->is_slow(burst.timing);
  const std::size_t next = at ? std::min(*at + 1, chapter->pages() - 1) : 0;
  const bool is_lost = is_unexplained && at && (!burst.could_be_missed || (is_slow && chapter->parts[next].was_cached));
  const Reader* reader = readers_.find(neighbour, *chapter);
  const bool is_a_reader = readers_.seems_a_reader(neighbour, *chapter);

  // A player reads several times for each slice.
  const bool is_too_soon = chapter->is_sliced() && reader != nullptr && env_.now() - reader->stepped < 1s;
  if (is_unexplained && burst.could_be_missed && !is_lost && !is_too_soon) {
    if (burst.timing.wait) scheduler_.use(*chapter, next, Audience::neighbours, burst.timing, is_a_reader);
    access(chapter, next, next, false);
  } else if (is_unexplained && reader != nullptr && at) {
    if (is_slow && is_a_reader) scheduler_.account.count_miss(*chapter, next);
    access(chapter, *at, *at, reader->is_exact && !is_slow && knows_residency);
  }

  const bool may_be_swallowed = std::exchange(burst.reads, 0) >= long_burst && chapter->visit.paced_steps == 0;
  if (knows_residency || chapter->is_probing || !(is_lost || may_be_swallowed)) return;
  if (is_lost && is_slow && burst.could_be_missed) return check_warmed(chapter, next);
  probe(chapter, probes_at_a_time, 0, is_lost);
}

// A slow reader in what we take for a warm part is either somewhere else, or on a mount where warming does not help.
void Locator::check_warmed(const ChapterPtr& chapter, std::size_t page) {
  read_sentinel(chapter, page, [this, chapter, page](bool is_cached) {
    if (!is_cached) return scheduler_.account.judge(*chapter, page, Audience::neighbours, true);
    probe(chapter, probes_at_a_time, 0, true);
  });
}

/// `found` counts those that were cached, while none has been cold.
void Locator::probe(const ChapterPtr& chapter, std::size_t left, std::size_t found, bool is_lost) {
  std::size_t page = 0;
  do {
    if (left == 0 || chapter->probes >= std::min(max_probes, 2 * chapter->pages()) || chapter->demands > 0) return;
    page = nth_probe(++chapter->probes, chapter->pages());
  } while (chapter->parts[page].sentinel.is_resident || chapter->parts[page].sentinel.is_in_opening);

  read_sentinel(chapter, page, [this, chapter, page, left, found, is_lost](bool is_cached) {
    if (is_cached && is_lost) return access(chapter, page, page, false);
    if (is_cached && found + 1 == 3) chapter->visit.pages = chapter->pages();
    if (is_lost || (is_cached && found + 1 < 3)) probe(chapter, left - 1, found + 1, is_lost);
  });
}

void Locator::read_sentinel(const ChapterPtr& chapter, std::size_t page, std::function<void(bool)> then) {
  const storage::Extent sentinel{(*chapter->sentinels)[page], 1};
  chapter->is_probing = true;
  auto done = [this, chapter, page, version = chapter->version, then = std::move(then)](const ReadResult& result) {
    chapter->is_probing = false;
    if (chapter->version != version || result.found == ReadResult::Found::failed) return;
    chapter->touch(page);
    chapter->parts[page].sentinel.is_resident = true;
    inspect_within(chapter, 20ms);
    then(result.found != ReadResult::Found::fetched);
  };
  env_.read({.path = chapter->path, .file = chapter->file, .extents = {sentinel}, .rest = sentinel}, std::move(done));
}

void Locator::access(const ChapterPtr& chapter, std::size_t first, std::size_t last, bool is_exact) {
  readers_.access({neighbour, chapter, first, last, std::exchange(chapter->burst.follows_a_pause, false), is_exact});
}

}  // namespace pagewarm::plan
