#include "daemon/watch/follower.h"

#include <fmt/core.h>

#include <chrono>
#include <utility>

#include "readahead/naming/file_names.h"
#include "trace/measure.h"

namespace pagewarm::watch {
namespace {

constexpr Duration tick_period = 100ms;
/// Outlasts a stall or a spin-up. A file may stay open long after its reader has what they came for.
constexpr Duration longest_wait = 5s;
constexpr std::size_t most_opens = 1024;
/// More cold files than this, opened and not read, are another daemon's warming: nobody waits for those.
constexpr std::uint64_t most_opens_unread = 16;

std::string reader_name(std::uint64_t reader) { return fmt::format("neighbour {}", reader); }

plan::Neighbours::Touch touch_of(const storage::Path& file) {
  const std::string_view text = file.text(), name = file.name();
  if (!naming::is_page_name(name)) return {text};
  return {text.substr(0, text.size() - std::min(text.size(), name.size() + 1)), name};
}

/// The neighbour's own read is what wakes the disks, so this line is where standby shows.
trace::Seen seen_line(const storage::Path& file, bool warmed, std::optional<Duration> waited, Duration unused) {
  trace::Seen line{.path = file.text(), .warmed = warmed};
  if (warmed || !waited) return line;
  line.first_ms = to_ms(*waited);
  // Otherwise the storage was used during the wait, and how long it had rested before is not known.
  if (unused >= *waited) line.idle_s = to_seconds(unused - *waited);
  return line;
}

}  // namespace

Follower::Follower(loop::Loop& loop, loop::StoragePools& pools, warm::Warmer& warmer, trace::Tracer& tracer,
                   std::function<void(const storage::Path&)> settled_in)
    : pools_(pools), warmer_(warmer), tracer_(tracer), settled_in_(std::move(settled_in)), timer_(loop, [this] {
        tick();
      }) {}

void Follower::opened(const storage::Path& file, TimePoint now) {
  if (opens_.size() >= most_opens) opens_.clear();
  const bool warmed = warmer_.has_warmed(file);
  opens_[file] = {now, warmed};
  if (!warmed) give_way(file, now);
}

void Follower::read(const storage::Path& file, TimePoint now) {
  const auto open = opens_.extract(file);
  plan::Neighbours::Touch touch = touch_of(file);
  if (open) touch.opened = open.mapped().at;
  if (open && !open.mapped().warmed) cold_opens_unread_ = 0;

  const plan::Neighbours::Verdict verdict = neighbours_.read(touch, now);
  // A warm page comes from memory, and leaves the disks to fall asleep.
  const bool warmed = open ? open.mapped().warmed : warmer_.has_warmed(file);
  const Duration unused = warmed ? Duration{} : pools_.note_use(file);
  const std::optional<Duration> waited = open ? std::optional(now - open.mapped().at) : std::nullopt;
  if (verdict.began) note_seen(file, seen_line(file, warmed, waited, unused), now);
  carry_out(verdict, now);
  keep_time();
}

// The open stays on record: this close may be ours, or that of another request for the same archive.
void Follower::closed(const storage::Path& file) {
  waits_.erase(file);
  if (const auto open = opens_.find(file); open != opens_.end()) open->second.closed = true;
}

void Follower::listed(const storage::Path& folder, TimePoint now) {
  neighbours_.listed(folder.text(), now);
  keep_time();
}

api::WatchStatus Follower::status() const {
  api::WatchStatus status{.sweeps = sweeps_, .seen = seen_};
  if (seen_ == 0) return status;
  status.last_seen = last_seen_.text();
  status.last_seen_s = to_seconds(Clock::now() - last_seen_at_);
  return status;
}

void Follower::give_way(const storage::Path& file, TimePoint now) {
  if (++cold_opens_unread_ > most_opens_unread || !neighbours_.may_be_awaited(touch_of(file).chapter)) return;
  if (!waits_.contains(file)) waits_.emplace(file, Wait{now + longest_wait, warmer_.give_way(file)});
  keep_time();
}

// What a reader opened while it could have been a sweep is still on its way, and no use to warm.
void Follower::give_way_in(std::string_view chapter, TimePoint now) {
  for (const auto& [file, open] : opens_) {
    if (open.warmed || open.closed || now - open.at >= longest_wait || touch_of(file).chapter != chapter) continue;
    if (!waits_.contains(file)) waits_.emplace(file, Wait{open.at + longest_wait, warmer_.give_way(file)});
  }
}

void Follower::note_seen(const storage::Path& file, const trace::Seen& line, TimePoint now) {
  ++seen_;
  last_seen_ = file;
  last_seen_at_ = now;
  trace::count(trace::Category::watch, "seen");
  tracer_.write(line);
}

void Follower::carry_out(const plan::Neighbours::Verdict& verdict, TimePoint now) {
  for (const plan::Neighbours::Move& move : verdict.moves) {
    const Result<storage::Path> path = storage::Path::parse(move.chapter + '/' + move.page);
    if (!path) continue;
    if (move.is_further && !move.page.empty()) give_way_in(move.chapter, now);
    warmer_.moved({.reader = reader_name(move.reader),
                   .source = "watch",
                   .path = *path,
                   .reach = move.reach,
                   .page = move.pages_in});
    if (move.reach == plan::Reach::onward && move.is_further && !move.page.empty()) settled_in_(*path);
  }
  for (const std::uint64_t reader : verdict.dropped) warmer_.forget(reader_name(reader));
  if (verdict.sweep) report(*verdict.sweep, now);
}

void Follower::report(const plan::Sweep& sweep, TimePoint now) {
  if (!sweep.continued) ++sweeps_;
  trace::timed(trace::Category::watch, "sweep", sweep.ended - sweep.began);
  tracer_.write_at(tracer_.ago(now - sweep.ended),
                   trace::Scan{.mode = "foreign", .ms = to_ms(sweep.ended - sweep.began)});
}

void Follower::keep_time() {
  if (!timer_.is_set()) timer_.after(tick_period);
}

void Follower::tick() {
  const TimePoint now = Clock::now();
  std::erase_if(waits_, [&](const auto& each) { return each.second.until <= now; });
  carry_out(neighbours_.advance(now), now);
  if (!waits_.empty() || !neighbours_.is_at_rest()) keep_time();
}

}  // namespace pagewarm::watch
