#include "readahead/follow/starts.h"

namespace pagewarm::engine {

void Starts::begin(const Client& client, const ChapterPtr& chapter, const Path& file) {
  const Duration idle = env_.now() - chapter->disk->last_io;
  const auto known = starts_.find(chapter->disk);
  const bool is_known =
      known != starts_.end() && known->second.chapter == chapter && env_.now() - known->second.began < 30s;
  if (idle >= 5s && !is_known) starts_[chapter->disk] = {client, chapter, file, env_.now(), idle};
}

void Starts::note_read(const Chapter& chapter, Duration silence, bool is_measured) {
  const auto found = starts_.find(chapter.disk);
  if (found == starts_.end() || found->second.chapter.get() != &chapter) return;
  Start& start = found->second;
  silence = std::min(silence, env_.now() - start.began);
  if (silence > start.silence)
    std::tie(start.silence, start.silence_ended, start.is_measured) = std::tuple(silence, env_.now(), is_measured);
}

bool Starts::tick() {
  std::erase_if(starts_, [this, now = env_.now()](const auto& each) {
    const auto& [disk, start] = each;
    if (disk->awoke <= start.began) return now - start.began >= 2min;
    // It takes a moment to see where a reader is who was held up.
    if (now - disk->awoke < 3s) return false;
    if (start.silence && disk->began_waking < start.began + 5s && now >= disk->sweep_ends) judge(start);
    return true;
  });
  return !starts_.empty();
}

void Starts::judge(const Start& start) {
  const Disk& disk = *start.chapter->disk;
  const Duration took = disk.awoke - disk.began_waking;
  const Stream* stream = streams_.find(start.client, *start.chapter);
  const bool is_resumed = stream != nullptr && stream->is_resumed;
  const bool was_held_up = *start.silence >= took / 2 && std::chrono::abs(start.silence_ended - disk.awoke) < 1500ms;
  const bool has_waited = was_held_up && (start.is_measured || !is_resumed);

  Totals& totals = account_.totals;
  ++totals.starts;
  totals.starts_waited += has_waited ? 1 : 0;
  if (has_waited && !start.is_measured) {
    const trace::Seen line{
        .path = start.file.text(), .first_ms = to_ms(*start.silence), .idle_s = to_seconds(start.idle)};
    env_.tracer.write_at(env_.tracer.ago(env_.now() - start.silence_ended), line);
  } else if (!has_waited && is_resumed) {
    ++totals.wake_ups_hidden;
    totals.saved += took;
    env_.tracer.write(trace::Deck{.action = "hid", .chapter = start.chapter->path.text(), .ms = to_ms(took)});
  }
  env_.totals_changed();
}

}  // namespace pagewarm::engine
