#include "readahead/follow/starts.h"

namespace pagewarm::engine {

void Starts::begin(const Client& client, const ChapterPtr& chapter, const Path& file) {
  const Duration idle = env_.now() - chapter->disk->last_io;
  const auto known = sittings_.find(chapter->disk);
  const bool is_known =
      known != sittings_.end() && known->second.chapter == chapter && env_.now() - known->second.began < 30s;
  if (idle >= 5s && !is_known) sittings_[chapter->disk] = {client, chapter, file, env_.now(), idle};
}

void Starts::note_read(const Chapter& chapter, Duration silence, bool is_measured) {
  const auto found = sittings_.find(chapter.disk);
  if (found == sittings_.end() || found->second.chapter.get() != &chapter) return;
  Sitting& sitting = found->second;
  silence = std::min(silence, env_.now() - sitting.began);
  if (silence > sitting.silence)
    std::tie(sitting.silence, sitting.silence_ended, sitting.is_measured) =
        std::tuple(silence, env_.now(), is_measured);
}

bool Starts::tick() {
  std::erase_if(sittings_, [this, now = env_.now()](const auto& each) {
    const auto& [disk, sitting] = each;
    if (disk->awoke <= sitting.began) return now - sitting.began >= 2min;
    // It takes a moment to see where a reader is who was held up.
    if (now - disk->awoke < 3s) return false;
    if (sitting.silence && disk->began_waking < sitting.began + 5s && now >= disk->sweep_ends) judge(sitting);
    return true;
  });
  return !sittings_.empty();
}

void Starts::judge(const Sitting& sitting) {
  const Disk& disk = *sitting.chapter->disk;
  const Duration took = disk.awoke - disk.began_waking;
  const Stream* stream = streams_.find(sitting.client, *sitting.chapter);
  const bool is_resumed = stream != nullptr && stream->is_resumed;
  const bool was_held_up =
      *sitting.silence >= took / 2 && std::chrono::abs(sitting.silence_ended - disk.awoke) < 1500ms;
  const bool has_waited = was_held_up && (!is_resumed || (sitting.is_measured && !sitting.chapter->is_media()));

  Totals& totals = account_.totals;
  ++totals.starts;
  totals.starts_waited += has_waited ? 1 : 0;
  if (has_waited && !sitting.is_measured) {
    const trace::Seen line{
        .path = sitting.file.text(), .first_ms = to_ms(*sitting.silence), .idle_s = to_seconds(sitting.idle)};
    env_.tracer.write_at(env_.tracer.ago(env_.now() - sitting.silence_ended), line);
  } else if (!was_held_up && is_resumed) {
    ++totals.wake_ups_hidden;
    totals.saved += took;
    env_.tracer.write(trace::Deck{.action = "hid", .chapter = sitting.chapter->path.text(), .ms = to_ms(took)});
  }
  env_.totals_changed();
}

}  // namespace pagewarm::engine
