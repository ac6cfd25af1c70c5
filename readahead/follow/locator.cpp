#include "readahead/follow/locator.h"

#include <algorithm>

namespace pagewarm::engine {
namespace {

using storage::CacheReport;

const Client neighbour;

/// Reading a sentinel's flag costs the kernel about 20 µs.
constexpr std::size_t max_armed = 1024, max_armed_in_a_chapter = 112;
/// How far past a cold read the kernel's own read-ahead may have got.
constexpr std::uint64_t spill_bytes = 4 << 20;

/// 1/2, 1/4, 3/4, 1/8 and so on of `count`: each halves the largest gap that is left.
std::size_t nth_probe(std::size_t n, std::size_t count) {
  double fraction = 0;
  for (double weight = 0.5; n > 0; n /= 2, weight /= 2) fraction += weight * static_cast<double>(n % 2);
  return static_cast<std::size_t>(fraction * static_cast<double>(count));
}

}  // namespace

Locator::WatchPtr Locator::watch_of(const ChapterPtr& chapter) {
  WatchPtr& watch = watches_[chapter.get()];
  if (!watch) watch = std::make_shared<Watch>(Watch{.chapter = chapter});
  return watch;
}

const Stream* Locator::stream_in(const Chapter& chapter) const {
  const Stream* stream = streams_.find(neighbour, chapter);
  return stream != nullptr && stream->window.chapter.get() == &chapter ? stream : nullptr;
}

void Locator::opened(const ChapterPtr& chapter) {
  if (!chapter->is_media()) return;
  Watch& watch = *watch_of(chapter);
  if (watch.opens++ == 0 && env_.now() - watch.active >= 1s) watch.runs.clear();
  watch.opened = watch.polled = env_.now();
}

void Locator::closed(const ChapterPtr& chapter) {
  const auto found = watches_.find(chapter.get());
  if (found == watches_.end() || found->second->opens == 0) return;
  if (--found->second->opens > 0) return;
  Watch& watch = *found->second;
  if (std::exchange(watch.may_be_playing, false) && env_.now() - watch.active >= 1s) streams_.note_open(*chapter);
}

void Locator::was_read(const ChapterPtr& chapter, bool follows_a_pause, bool may_look_up) {
  const WatchPtr watch = watch_of(chapter);
  Burst& burst = watch->burst;
  if (follows_a_pause || watch->active == TimePoint{})
    burst = {.is_explained = false, .follows_a_pause = follows_a_pause};
  burst.follows_an_open |= watch->opened >= watch->active || env_.now() - watch->opened < 1s;
  burst.is_over = burst.is_silent = false;
  ++burst.reads;
  if (chapter->is_media()) watch->opens = std::max<std::size_t>(watch->opens, 1);
  watch->may_be_playing = watch->opens > 0;
  watch->active = watch->polled = env_.now();
  const bool is_due = std::exchange(burst.has_news, true) && watch->mapped_on;
  if (!is_due && may_look_up) locate(watch, 100ms);
}

void Locator::burst_ended(const ChapterPtr& chapter, std::optional<Duration> wait) {
  Watch& watch = *watch_of(chapter);
  watch.burst.is_over = watch.burst.has_news = true;
  watch.burst.wait = std::max(watch.burst.wait, wait);
  if (watch.mapped_on) inspect_within(watch.mapped_on, 5ms);
}

void Locator::touched(const Chapter& chapter) {
  const auto found = watches_.find(&chapter);
  if (found != watches_.end() && found->second->mapped_on) inspect_within(found->second->mapped_on, 40ms);
}

void Locator::let_go(const Chapter& chapter) {
  const auto found = watches_.find(&chapter);
  if (found == watches_.end() || !found->second->mapped_on) return;
  found->second->sentinels.disarm();
  inspect_within(std::exchange(found->second->mapped_on, nullptr), 0s);
}

void Locator::locate(const WatchPtr& watch, Duration delay) {
  if (!watch->chapter->awaiting_shape.empty()) return;
  chapters_.with_shape(watch->chapter, [this, watch, delay] {
    const Chapter& chapter = *watch->chapter;
    // Someone who is back is most likely where they stopped, and the disk has to be woken before that is certain.
    const Stream* stream = stream_in(chapter);
    const bool is_back = stream != nullptr && env_.now() - stream->window.moved >= env_.policy.linger;
    const bool is_new = is_back ? watch->opened > stream->window.moved : streams_.find(neighbour, chapter) == nullptr;
    const std::optional<Resume> place = is_new ? streams_.places.find(neighbour, chapter, std::nullopt) : std::nullopt;
    if (place || is_back) {
      const std::size_t page = place ? place->page : stream->window.page;
      const std::size_t last = place && place->is_read_whole ? chapter.pages() - 1 : page;
      streams_.access({neighbour, watch->chapter, page, last, true, Position::Certainty::guessed});
    }
    inspect_within(chapter.disk, std::exchange(watch->mapped_on, chapter.disk) ? delay : 0s);
  });
}

void Locator::inspect_within(const DiskPtr& disk, Duration delay) {
  Rounds& rounds = rounds_[disk];
  rounds.due = std::min(rounds.due, env_.now() + delay);
  env_.run_by(std::max(rounds.due, rounds.not_before));
}

void Locator::run() {
  for (auto& [disk, rounds] : rounds_) {
    if (rounds.is_inspecting || rounds.due == TimePoint::max()) continue;
    const TimePoint when = std::max(rounds.due, rounds.not_before);
    when <= env_.now() ? inspect(disk) : env_.run_by(when);
  }
}

bool Locator::tick() {
  const TimePoint now = env_.now();
  bool has_more = false;
  std::erase_if(watches_, [&](const auto& each) {
    Watch& watch = *each.second;
    const Chapter& chapter = *watch.chapter;
    const Stream* stream = stream_in(chapter);
    if (stream != nullptr) watch.active = std::max(watch.active, stream->stepped);
    const Duration silence = now - std::max(watch.active, watch.opened);
    // A scan leaves many files behind it. A player that still has one open may be silent for minutes.
    const bool is_wanted = stream != nullptr && (stream->used > 0 || watches_.size() <= 16);
    const Duration grace =
        watch.opens > 0 && stream == nullptr ? chapter.disk->horizon() : 5s;  // Its disk may be waking.
    const bool is_left = silence >= (!is_wanted ? grace : watch.opens > 0 ? 10min : env_.policy.linger);
    if (is_left) let_go(chapter);
    // A film that is sent with one call raises no event until the end.
    const bool may_look_up = now >= chapter.disk->sweep_ends || now - watch.opened >= 3s;
    if (!is_left && watch.opens > 0 && may_look_up && now - watch.polled >= std::max<Duration>(1s, silence / 8)) {
      watch.polled = now;
      if (silence >= 5s && watch.may_be_playing) streams_.note_open(chapter);
      watch.burst = {.has_news = true,
                     .is_over = false,
                     .follows_a_pause = true,
                     .follows_an_open = now - watch.opened < 5s,
                     .is_silent = true};
      watch.mapped_on ? inspect_within(watch.mapped_on, 0s) : locate(each.second, 0s);
    }
    has_more = has_more || !is_left;
    return is_left && stream == nullptr;
  });
  std::erase_if(rounds_,
                [](const auto& each) { return !each.second.is_inspecting && each.second.due == TimePoint::max(); });
  return has_more;
}

// Flags can only be cleared all together, so every inspection covers every file of its disk.
void Locator::inspect(const DiskPtr& disk) {
  std::vector<WatchPtr> asked;
  for (const auto& [chapter, watch] : watches_) {
    if (watch->mapped_on == disk && chapter->shape) asked.push_back(watch);
  }
  const std::size_t arms = std::clamp<std::size_t>(max_armed / (asked.size() + 1), 6, max_armed_in_a_chapter);
  std::vector<storage::CacheWatch> questions;
  std::vector<std::pair<bool, bool>> had_news_and_is_first;
  for (const WatchPtr& watch : asked) {
    const Stream* stream = stream_in(*watch->chapter);
    const auto [had_news, is_first] = had_news_and_is_first.emplace_back(std::exchange(watch->burst.has_news, false),
                                                                         !watch->sentinels.are_for(*watch->chapter));
    if (is_first) {
      watch->probes = 0;
      watch->sentinels.place(*watch->chapter, streams_.places.bytes_in(*watch->chapter), env_.limits.memory_page_bytes);
    }
    questions.push_back(watch->sentinels.question(*watch->chapter, stream != nullptr ? &stream->window : nullptr, arms,
                                                  had_news, env_));
  }

  rounds_[disk] = {.is_inspecting = true};
  env_.inspect(disk->mount, std::move(questions),
               [=, this, began = env_.now()](Result<std::vector<CacheReport>> reports) {
                 rounds_[disk].is_inspecting = false;
                 rounds_[disk].not_before =
                     env_.now() + std::clamp<Duration>(3 * (env_.now() - began), 10ms, 20ms * asked.size() + 10ms);
                 for (std::size_t at = 0; at < asked.size(); ++at) {
                   const auto [had_news, is_first] = had_news_and_is_first[at];
                   if (!asked[at]->sentinels.are_for(*asked[at]->chapter)) continue;
                   if (reports && had_news) disk->shows_residency = (*reports)[at].knows_residency;
                   interpret(asked[at], reports ? (*reports)[at] : CacheReport{}, had_news, is_first);
                 }
                 env_.run_by(env_.now());
               });
}

void Locator::interpret(const WatchPtr& watch, const CacheReport& report, bool had_news, bool is_first) {
  Burst& burst = watch->burst;
  const Stream* stream = stream_in(*watch->chapter);
  const std::size_t next = stream != nullptr ? stream->window.page + 1 : 0;
  std::vector<Sign> signs =
      watch->sentinels.signs_in(report, *watch->chapter, next, burst.follows_an_open || !watch->chapter->is_media());
  if (next < signs.size() && signs[next] == Sign::hidden) burst.could_be_missed = true;
  if (!had_news && !burst.has_news) return;  // Another daemon's warming raises no event.
  watch->has_missed_a_burst |= is_first || (!burst.is_silent && env_.now() - watch->sentinels.blinded < 2s);

  // What was cached before anyone looked says nothing if it is a held place, or the whole file and was not just read.
  constexpr std::size_t more_reads_than_a_page = 16;
  const auto cached = static_cast<std::size_t>(std::ranges::count(signs, Sign::read_cold));
  const bool is_all_cached = 10 * cached >= 9 * signs.size() && burst.reads < more_reads_than_a_page;
  const bool is_at_a_place = is_first && stream != nullptr && stream->is_resumed;
  if (is_at_a_place || (is_first && is_all_cached)) {
    // A sitting begins with the last one's page. A player may be past all that is held by now, if the disk has answered
    // lately. If not, what is cached there is the last sitting's read-ahead.
    std::tie(burst.could_be_missed, burst.is_at_a_place) = std::pair(!is_at_a_place, is_at_a_place);
    const bool has_disk_answered = env_.now() - watch->chapter->disk->last_io < env_.policy.awake_for;
    const bool may_be_past = is_at_a_place && !is_all_cached && watch->chapter->is_media() && has_disk_answered;
    std::fill_n(signs.begin(),
                may_be_past ? std::min(stream->window.page + stream->window.held + 1, signs.size()) : signs.size(),
                Sign::hidden);
  }
  follow(*watch, signs, is_first);
  if (burst.is_over && !burst.has_news) guess(watch, report.knows_residency);
}

void Locator::follow(Watch& watch, const std::vector<Sign>& signs, bool is_first) {
  Chapter& chapter = *watch.chapter;
  Burst& burst = watch.burst;
  std::vector<Run> runs;
  for (std::size_t page = 0, after = 0; page < signs.size(); ++page) {
    if (signs[page] == Sign::unread) after = page + 1;
    if (signs[page] < Sign::read_warm) continue;
    if (runs.empty() || runs.back().after != after) runs.push_back({page, page, after});
    runs.back().last = page;
  }

  const Stream* stream = stream_in(chapter);
  const std::size_t at = stream != nullptr ? stream->window.page : 0, near = chapter.pages_near();
  const auto spill =
      static_cast<std::size_t>(spill_bytes * signs.size() / std::max<std::uint64_t>(chapter.shape->attributes.size, 1));
  // Where no event comes, only a new open is a seek.
  const auto may_have_buffered_until = [&](std::size_t end) {
    if (burst.follows_an_open || !(burst.is_silent || watch.has_missed_a_burst) || end <= at) return false;
    return (end - at) * chapter.bytes_of(0) <= env_.policy.player_buffer_bytes &&
           (chapter.disk->shows_residency != true || watch.sentinels.are_cached(at + 1, end));
  };
  const auto is_sequential = [&](const Run& run) {
    const std::size_t reach = at + stream->window.held + near + (chapter.is_media() ? stream->window.ahead : 0);
    const bool may_have_got_there = chapter.is_media() ? run.after <= at + 1 || may_have_buffered_until(run.first)
                                                       : run.after <= at + 1 && run.first <= reach + spill;
    return run.last > at && run.first + near + spill >= at && (run.first <= reach || may_have_got_there);
  };
  // A player first reads the start of its file, and the index, which may be at the end.
  const auto is_in_tail = [&](const Run& run) { return run.first + signs.size() / 32 + 2 >= signs.size(); };
  const auto is_in_opening = [&](const Run& run) {
    if (!chapter.is_media()) return watch.sentinels[run.last].is_in_opening;
    return run.last < near / 4 || (burst.follows_an_open && (run.first == 0 || is_in_tail(run)));
  };
  const auto likelihood = [&](const Run& run) {
    const bool goes_on = stream != nullptr && is_sequential(run);
    return std::tuple(!is_in_opening(run), goes_on, !is_in_tail(run), goes_on ? 0 : run.last - run.first);
  };
  const auto likeliest = std::ranges::max_element(runs, {}, likelihood);
  if (likeliest == runs.end()) return;

  Run run = *likeliest;
  const bool is_jump = stream == nullptr || !is_sequential(run);
  // A player that opens a file reads in several places at once, and the one where it goes on may have been passed over.
  for (const Run& earlier : std::exchange(watch.runs, runs)) {
    if (is_jump && chapter.is_media() && earlier.last < run.first && run.first <= earlier.last + 2 && earlier.first > 0)
      run.first = watch.runs[likeliest - runs.begin()].first = earlier.first;
  }
  // Part of an opening places nobody, but for someone who was at the end of the chapter before.
  const bool is_at_the_start = run.first == 0 || (!is_in_tail(run) && streams_.find(neighbour, chapter) != nullptr);
  if (stream == nullptr && chapter.is_media() && is_in_opening(run) && !is_at_the_start) return;
  // The search for an archive's directory reaches into a small last page, and the page that is wanted comes after it.
  if (stream == nullptr && !chapter.is_media() && is_first && is_in_opening(run) &&
      watch.sentinels[run.first].is_in_opening) {
    burst.page_in_opening = run.last;
    return;
  }
  // A burst in an archive is for one page. A player may be behind what the kernel has read for it.
  const bool stays = chapter.is_media() ? is_in_opening(run) || at - run.last <= near + spill ||
                                              (burst.is_silent && !burst.follows_an_open)
                                        : burst.is_explained || (is_in_opening(run) && run.first > at);
  if (is_jump && stream != nullptr && stays) {
    if (!burst.is_silent) access(watch, at, at, true);
    return;
  }
  if (is_jump && chapter.is_media() && run.first <= near / 4) run.first = 0;
  // A copy is about to read all that the kernel has, and may be over before those sentinels are armed.
  const bool is_a_copy = !is_jump && stream->is_racing();
  if (!chapter.is_media() && !is_a_copy && signs[run.last] == Sign::read_cold && run.last + 1 < signs.size()) {
    std::size_t sure = run.last;  // The rest may be the kernel reading on.
    while (sure > run.first && run.last - sure < spill && signs[sure - 1] == Sign::read_cold) --sure;
    if (sure > run.first && signs[sure - 1] == Sign::read_warm) --sure;
    run.last = is_jump ? sure : std::max(sure, at + 1);
  }
  // A player begins by filling its buffer as fast as it can, and nobody waits for that.
  const bool is_buffering = chapter.is_media() && (is_jump || env_.now() - stream->jumped < chapter.disk->horizon());
  const bool counts = !is_buffering && streams_.counts(neighbour, chapter, run.last - run.first + 1);
  for (std::size_t page = run.first; page <= run.last; ++page) {
    const auto residency = signs[page] == Sign::read_warm   ? storage::Residency::warm
                           : signs[page] == Sign::read_cold ? storage::Residency::cold
                                                            : storage::Residency::unknown;
    fetcher_.use(chapter, page, Audience::neighbours, {residency, burst.is_over ? burst.wait : std::nullopt}, counts);
  }
  burst.is_explained = true;
  watch.has_missed_a_burst &= burst.follows_an_open;
  // With no read event, nothing else marks the disk as in use.
  if (burst.is_silent && !is_first) chapters_.disks.note_use(*chapter.disk);
  if (burst.is_silent && run.last - run.first > near / 4) burst.follows_a_pause = false;
  access(watch, is_jump ? run.first : at + 1, run.last,
         !is_first || (runs.size() == 1 && !is_in_opening(run)) || chapter.is_media());
}

/// The burst is over. If no sentinel has explained it, that is a page, or else only a look at the directory.
void Locator::guess(const WatchPtr& watch, bool knows_residency) {
  Chapter& chapter = *watch->chapter;
  Burst& burst = watch->burst;
  if (std::exchange(burst.is_explained, true) || burst.is_at_a_place) return;
  const Stream* stream = stream_in(chapter);
  const Timing timing{.wait = burst.wait};
  const bool is_slow = chapter.disk->is_slow(timing), counts = streams_.counts(neighbour, chapter);
  const std::size_t next = stream != nullptr ? std::min(stream->window.page + 1, chapter.pages() - 1) : 0;
  // Where residency is known, a jump to a cold page would have shown, so the likelier cause is reclaim.
  const bool may_be_elsewhere = !knows_residency && is_slow && chapter.parts[next].was_cached;
  const bool is_lost = stream != nullptr && (!burst.could_be_missed || may_be_elsewhere);
  // A player reads several times for each slice.
  const bool is_too_soon = chapter.is_sliced() && stream != nullptr && env_.now() - stream->stepped < 1s;

  if (burst.could_be_missed && !is_lost && !is_too_soon) {
    if (burst.wait) fetcher_.use(chapter, next, Audience::neighbours, timing, counts);
    access(*watch, next, next, false);
  } else if (stream != nullptr) {
    if (is_slow && counts) account_.count(chapter, next, false);
    const bool is_seen = stream->position.certainty == Position::Certainty::seen;
    access(*watch, stream->window.page, stream->window.page,
           is_seen && !is_slow && (knows_residency || chapter.is_sliced()));
  } else if (burst.page_in_opening) {
    access(*watch, *burst.page_in_opening, *burst.page_in_opening, false);
  }
  // A slow reader in what we take for a warm part is either somewhere else, or on a mount where warming does not help.
  if (is_lost && !knows_residency && !watch->is_probing && (is_slow || !chapter.is_sliced()))
    probe(watch, is_slow && burst.could_be_missed ? std::optional(next) : std::nullopt, 6);
}

/// Times the read of one sentinel after another: first that of `warmed_page`, and then others until one is cached.
void Locator::probe(const WatchPtr& watch, std::optional<std::size_t> warmed_page, std::size_t left) {
  constexpr std::size_t max_probes = 128;
  const ChapterPtr chapter = watch->chapter;
  std::size_t page = warmed_page.value_or(0);
  for (bool is_known = !warmed_page; is_known;) {
    if (left == 0 || watch->probes >= std::min(max_probes, 2 * chapter->pages()) || chapter->demands > 0) return;
    page = nth_probe(++watch->probes, chapter->pages());
    is_known =
        watch->sentinels[page].is_resident || watch->sentinels[page].is_in_opening || chapter->parts[page].was_cached;
  }
  const Extent sentinel{watch->sentinels.offset_of(page), 1};
  watch->is_probing = true;
  env_.read({.path = chapter->path, .file = chapter->file, .extents = {sentinel}, .rest = sentinel},
            [=, this, version = chapter->version](const Result<ReadResult>& result) {
              watch->is_probing = false;
              if (chapter->version != version || !result) return;
              watch->sentinels[page].is_resident = true;
              chapter->parts[page].checked = env_.now();
              chapters_.touch(*chapter, page);
              const bool is_cached = result->found != ReadResult::Found::fetched;
              if (warmed_page && !is_cached) return account_.judge(*chapter, page, Audience::neighbours, true);
              is_cached && !warmed_page ? access(*watch, page, page, false) : probe(watch, std::nullopt, left - 1);
            });
}

void Locator::access(Watch& watch, std::size_t first, std::size_t last, bool is_seen) {
  watch.may_be_playing = watch.opens > 0;
  streams_.access({neighbour, watch.chapter, first, last, std::exchange(watch.burst.follows_a_pause, false),
                   is_seen ? Position::Certainty::seen : Position::Certainty::guessed});
}

}  // namespace pagewarm::engine
