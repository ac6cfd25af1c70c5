#include "readahead/plan/account.h"

#include <algorithm>
#include <utility>

namespace pagewarm::plan {
namespace {

/// A host may take an idle page out of the cache after this long, with memory to spare.
constexpr Duration surely_cached = 8s;

}  // namespace

void Account::note_use(Chapter& chapter, std::size_t page, Audience audience, const Timing& timing, bool is_a_reader) {
  Part& part = chapter.parts[page];
  Mount& mount = *chapter.mount;
  const bool is_slow = mount.is_slow(timing), was_warmed = part.unread > 0;
  const bool is_hit = was_warmed && part.was_cached && !is_slow;
  const bool is_miss = !is_hit && (is_slow || was_warmed || timing.residency == storage::Residency::cold);
  if (was_warmed && part.was_cached && (timing.wait || timing.residency == storage::Residency::warm)) {
    judge(chapter, page, audience, is_slow);
  }
  if (is_hit || (was_warmed && !part.was_cached)) mount.refund();
  // On very slow storage a wait can be short of a whole seek and still be felt. Read-ahead helped, but that is no hit.
  const bool was_felt = timing.residency != storage::Residency::warm && timing.wait >= 100ms;
  if (!std::exchange(part.is_used, true) && (is_hit || is_miss)) part.uncounted_hit = is_hit && !was_felt;
  if (is_a_reader && part.uncounted_hit)
    count(chapter, page, audience, *std::exchange(part.uncounted_hit, std::nullopt));
  if (is_slow) mount.last_miss = env_.now();
  if (part.state == Part::State::warming && !part.was_cached && chapter.batch) ++chapter.batch->skipped;
}

void Account::count(const Chapter& chapter, std::size_t page, Audience audience, bool is_hit) {
  // Services open an archive afresh for each page. Our own readers share one that stays open.
  const bool needs_a_seek =
      page == 0 || !chapter.is_one_file() || (audience == Audience::neighbours && !chapter.is_sliced());
  const Duration saved = chapter.mount->time_for_a_cold_page(chapter.bytes_of(page), needs_a_seek);
  ++(is_hit ? totals_.hits : totals_.misses);
  if (is_hit) totals_.saved += saved;
  env_.state_changed();
  tracer_.write(trace::PageUsed{.chapter = chapter.path.text(),
                                .page = static_cast<std::int64_t>(page + 1),
                                .hit = is_hit,
                                .saved_ms = is_hit ? std::optional(to_ms(saved)) : std::nullopt});
}

void Account::judge(const Chapter& chapter, std::size_t page, Audience audience, bool was_slow) {
  // An eviction is not the mount's fault.
  const Part& part = chapter.parts[page];
  if (was_slow && !part.hold && env_.now() - part.checked > surely_cached) return;
  Mount& mount = *chapter.mount;
  const Helps before = mount.helps();
  mount.note_warmed_page(audience, was_slow, env_.now());
  if (mount.helps() != before && mount.advice()) env_.advise(*mount.advice());
}

void Account::note_wasted(std::uint64_t bytes) {
  totals_.wasted_bytes += bytes;
  tracer_.write(trace::Waste{static_cast<std::int64_t>(bytes)});
}

void Account::note_hidden_wake_up(const Chapter& chapter, Duration took) {
  ++totals_.wake_ups_hidden;
  totals_.saved += took;
  tracer_.write(trace::Deck{.action = "hid", .chapter = chapter.path.text(), .ms = to_ms(took)});
}

void Account::end_batch(Chapter& chapter, TimePoint now) {
  const Chapter::Batch batch = *std::exchange(chapter.batch, std::nullopt);
  const auto ms = [](std::optional<Duration> time) { return time ? std::optional(to_ms(*time)) : std::nullopt; };
  tracer_.write_at(tracer_.ago(now - batch.ended),
                   trace::Ahead{.tag = chapter.path.text(),
                                .files = std::max(batch.pages, batch.done + batch.skipped),
                                .done = batch.done,
                                .skipped = batch.skipped,
                                .bytes = batch.bytes,
                                .ms = to_ms(batch.ended - batch.began),
                                .replaced = chapter.wanted < now,
                                .first_ms = ms(batch.first_read),
                                .open_ms = ms(batch.open_time),
                                .idle_s = to_seconds(batch.idle),
                                .lookup_ms = to_ms(std::exchange(chapter.longest_open, {})),
                                .failed = batch.failed});
}

}  // namespace pagewarm::plan
