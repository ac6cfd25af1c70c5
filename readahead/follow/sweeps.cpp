#include "readahead/follow/sweeps.h"

namespace pagewarm::engine {

// Someone who browses lists more folders than they open chapters.
bool Sweeps::is_broad(const std::set<Path>& chapters, const Run& run) const {
  return chapters.size() > env_.policy.sweep_chapters || run.folders.size() > 3 * env_.policy.sweep_chapters;
}

Sweeps::Run& Sweeps::extend(const DiskPtr& disk) {
  Run& run = runs_.try_emplace(disk, Run{.reported = env_.now()}).first->second;
  run.last = env_.now();
  if (is_broad(run.chapters, run)) disk->sweep_ends = run.last + env_.policy.sweep_gap;
  return run;
}

void Sweeps::note_read(const DiskPtr& disk, const Path& chapter, bool is_foreign) {
  Run& run = extend(disk);
  if (!is_broad(run.chapters, run)) run.chapters.insert(chapter);
  if (is_foreign && !is_broad(run.foreign_chapters, run)) run.foreign_chapters.insert(chapter);
}

void Sweeps::note_listing(const DiskPtr& disk, const Path& folder) {
  if (Run& run = extend(disk); !is_broad({}, run)) run.folders.insert(folder);
}

bool Sweeps::tick() {
  const TimePoint now = env_.now();
  for (auto& [disk, run] : runs_) {
    const bool is_due = now - run.last >= env_.policy.sweep_gap || now - run.reported >= 1min;
    if (!is_due || !is_broad(run.foreign_chapters, run) || run.last <= run.reported) continue;
    count_ += std::exchange(run.is_counted, true) ? 0 : 1;
    const Duration took = run.last - std::exchange(run.reported, run.last);
    env_.tracer.write_at(env_.tracer.ago(now - run.last), trace::Scan{.mode = "foreign", .ms = to_ms(took)});
  }
  std::erase_if(runs_, [&](const auto& each) { return now - each.second.last >= env_.policy.sweep_gap; });
  return !runs_.empty();
}

}  // namespace pagewarm::engine
