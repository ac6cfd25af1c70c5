#include "readahead/schedule/account.h"

#include <utility>

namespace pagewarm::engine {

void Account::note_use(Chapter& chapter, std::size_t page, Audience audience, const Timing& timing, bool counts) {
  Part& part = chapter.parts[page];
  const bool is_slow = chapter.disk->is_slow(timing), was_warmed = part.unread > 0;
  // A mount drops its cache when a file is opened, and only the read after an open has a known wait.
  if (was_warmed && part.was_cached && timing.wait) judge(chapter, page, audience, is_slow);
  if (was_warmed && (!part.was_cached || !is_slow)) chapter.disk->repay();
  // The kernel calls a page cached while it is still on its way, and a lookup can be what takes the time.
  const bool was_felt = std::max(timing.wait, timing.took) >= 100ms;
  const bool is_hit = was_warmed && part.was_cached && !is_slow && !was_felt;
  const bool needed_the_disk = was_warmed || is_slow || timing.residency == storage::Residency::cold;
  if (!std::exchange(part.is_used, true) && counts && needed_the_disk) count(chapter, page, is_hit);
  if (part.state == Part::State::warming && !part.was_cached && chapter.batch) ++chapter.batch->line.skipped;
}

void Account::count(const Chapter& chapter, std::size_t page, bool is_hit) {
  ++(is_hit ? totals.hits : totals.misses);
  env_.totals_changed();
  env_.tracer.write(
      trace::PageUsed{.chapter = chapter.path.text(), .page = static_cast<std::int64_t>(page + 1), .hit = is_hit});
}

void Account::judge(const Chapter& chapter, std::size_t page, Audience audience, bool was_slow) {
  // Some hosts take an idle page out of the cache this soon, with memory to spare. That is not the mount's fault.
  if (was_slow && env_.now() - chapter.parts[page].checked > 8s) return;
  Disk& disk = *chapter.disk;
  const Helps before = disk.helps();
  disk.note_warmed_page(audience, was_slow, env_.now());
  if (disk.helps() != before && disk.advice()) env_.advise(*disk.advice());
}

}  // namespace pagewarm::engine
