#include "readahead/follow/streams.h"

#include <algorithm>
#include <utility>

#include "readahead/naming/file_names.h"
#include "trace/measure.h"

namespace pagewarm::engine {
namespace {

using Certainty = Position::Certainty;

template <class Map>
Stream* stream_in(const Map& map, const typename Map::key_type& key) {
  const auto found = map.find(key);
  return found == map.end() ? nullptr : found->second;
}

}  // namespace

void Streams::access(const Access& access) {
  const TimePoint now = env_.now();
  Stream& stream = stream_for(access);
  Window& window = stream.window;
  const bool is_told = access.certainty == Certainty::told;
  const Duration silence = now - window.moved;
  const bool is_back = silence >= env_.policy.linger;
  const auto span = static_cast<std::ptrdiff_t>(access.last - access.first);
  const auto near = static_cast<std::ptrdiff_t>(access.chapter->pages_near());
  const std::optional<std::ptrdiff_t> to_first = distance(stream, *access.chapter, access.first);
  const bool is_near = to_first && *to_first <= near && *to_first + span >= -near;
  const auto pages = static_cast<std::size_t>(is_near ? std::max<std::ptrdiff_t>(*to_first + span, 0) : span + 1);
  const bool was_racing = window.chapter && stream.is_racing();
  const std::size_t unpaused = (access.follows_a_pause ? 0 : stream.unpaused) + (is_told ? 0 : pages);
  // A copy that passes through a chapter does not take its reader along.
  const bool is_overtaken = !access.chapter->is_media() && stream.used > 1 && stream.position.took > 200ms &&
                            !was_racing && std::cmp_greater(unpaused, near);
  const bool is_sequential = is_near && !is_overtaken;

  // A stream may jump in the course of a sitting. Any other jump begins a new one.
  const bool is_same_series = window.chapter && window.chapter->shape->series == access.chapter->shape->series;
  Duration active{};
  if (!is_sequential && (is_back || !is_same_series || (was_racing && window.chapter != access.chapter))) {
    stream.id = ++last_id_;
    stream.dwell = {};
  } else if (is_sequential && (pages > 0 || !is_back)) {
    active = count_time(stream);
  }
  stream.unpaused = unpaused;
  if (!is_sequential) jump(stream, access);
  if (is_sequential && pages > 0) step(stream, access, pages);
  if (!is_sequential || is_back) resume(stream, !is_sequential);
  if (is_told) stream.used = std::max(stream.used, 2 * env_.policy.slow_start);

  // A client that has said where its reader is goes on to preload the pages after that.
  Position& position = stream.position;
  const bool preloads = !is_told && position.certainty == Certainty::told && is_sequential &&
                        std::cmp_less_equal(window.page - position.page, near);
  if (!preloads) {
    position.page = is_told && window.chapter == access.chapter ? access.last : window.page;
    position.certainty = access.certainty;
  }
  position.pages = window.chapter->pages();
  stream.source = access.client.is_neighbour() ? "watch" : is_told ? "api" : "request";
  window.moved = now;
  set_window(stream);
  places.keep({stream.id, stream.client, *window.chapter, position, !is_sequential, active});
}

void Streams::note_open(const Chapter& chapter) {
  Stream* stream = stream_in(neighbours_, &chapter);
  const Duration active = stream != nullptr ? count_time(*stream) : Duration{};
  if (active > Duration{}) places.keep({stream->id, stream->client, chapter, stream->position, false, active});
}

// A player of sound may read minutes apart. For any other, a long silence is a break.
Duration Streams::count_time(Stream& stream) {
  const bool is_sound = naming::medium_of(stream.window.chapter->path.name()) == naming::Medium::audio;
  const TimePoint now = env_.now(), from = std::exchange(stream.counted, now);
  // `moved` is renewed when a reader returns, so the limit runs from the earlier of the two.
  const TimePoint until =
      is_sound ? now : std::min(now, std::min(from, stream.window.moved) + env_.policy.video_behind);
  const Duration active = std::max(until - from, Duration{});
  stream.dwell += active;
  stream.position.took += active;
  return active;
}

Stream* Streams::find(const Client& client, const Chapter& chapter) const {
  if (!client.is_neighbour()) {
    Stream* own = stream_in(by_key_, client.key);
    return own != nullptr && (own->window.chapter.get() == &chapter || own->window.chapter->next == chapter.path)
               ? own
               : nullptr;
  }
  // A service may preload the next chapter's first pages long before, and that is not yet its reader arriving.
  Stream* here = stream_in(neighbours_, &chapter);
  Stream* arriving = stream_in(neighbours_, chapters_.find(chapter.previous).get());
  if (arriving == nullptr || !distance(*arriving, chapter, 0)) return here;
  return here != nullptr && here->used >= arriving->used ? here : arriving;
}

bool Streams::is_near(const Stream& stream, const Chapter& chapter, std::size_t page) {
  const std::optional<std::ptrdiff_t> pages = distance(stream, chapter, page);
  return pages && std::cmp_less_equal(std::abs(*pages), chapter.pages_near());
}

bool Streams::counts(const Client& client, const Chapter& chapter, std::size_t pages) const {
  const Stream* stream = find(client, chapter);
  if (stream != nullptr && stream->window.credit == Window::Credit::earned) return !stream->is_racing();
  return env_.now() >= chapter.disk->sweep_ends &&
         (stream != nullptr ? stream->unpaused : 0) + pages <= chapter.pages_near();
}

Stream& Streams::stream_for(const Access& access) {
  const Chapter& chapter = *access.chapter;
  Stream* stream = stream_in(by_key_, access.client.key);
  if (access.client.is_neighbour()) {
    // Whoever finished the chapter before, or has just moved on to the next, is here only if this is near them.
    const auto if_near = [&](Stream* each) {
      return each != nullptr && is_near(*each, chapter, access.first) ? each : nullptr;
    };
    stream = if_near(find(access.client, chapter));
    if (stream == nullptr) stream = stream_in(neighbours_, &chapter);
    if (stream == nullptr) stream = if_near(stream_in(neighbours_, chapters_.find(chapter.next).get()));
  }
  if (stream != nullptr) return *stream;

  if (streams_.size() >= max) {
    const auto worth = [](const Stream& each) { return std::pair(each.window.credit, each.window.moved); };
    forget([least = &*std::ranges::min_element(streams_, {}, worth)](const Stream& each) { return &each == least; });
  }
  stream = &streams_.emplace_back(Stream{.client = access.client});
  if (!access.client.is_neighbour()) by_key_[access.client.key] = stream;
  return *stream;
}

/// In pages from the stream's own. Nothing if the chapter is neither its own nor next to that. What races through a
/// chapter says nothing of the next, so there it is another stream.
std::optional<std::ptrdiff_t> Streams::distance(const Stream& stream, const Chapter& chapter, std::size_t page) {
  const Chapter* at = stream.window.chapter.get();
  const auto here = static_cast<std::ptrdiff_t>(stream.window.page), there = static_cast<std::ptrdiff_t>(page);
  if (at == &chapter) return there - here;
  if (at == nullptr || stream.is_racing()) return std::nullopt;
  if (at->next == chapter.path && is_near_the_end(stream.window.page, at->pages())) return there + 1;
  if (chapter.next == at->path) return there - static_cast<std::ptrdiff_t>(chapter.pages()) - here;
  return std::nullopt;
}

void Streams::jump(Stream& stream, const Access& access) {
  const TimePoint now = env_.now();
  move(stream, access.chapter, access.last);
  stream.position = {.began = access.first, .pace = stream.position.pace, .certainty = access.certainty};
  stream.jumped = stream.stepped = stream.counted = now;
  // In a sweep a chapter is not looked up for its first page, so this may be the second.
  stream.used = access.chapter->opens > 1 && access.last > 0 ? 1 : 0;
  Disk& disk = *access.chapter->disk;
  if (now - std::exchange(disk.last_loan, now) >= 10min) disk.loans = 0;
}

void Streams::step(Stream& stream, const Access& access, std::size_t pages) {
  const TimePoint now = env_.now();
  const auto count = static_cast<double>(pages);
  const bool is_sliced = access.chapter->is_sliced();
  // A break is not the pace. A player fills its buffer in bursts, so its pace shows only over a minute or so.
  const double longest = std::max(1 + 4 * count * to_seconds(stream.window.pace), is_sliced ? 30.0 : 0);
  const double seconds = std::min(to_seconds(now - std::exchange(stream.stepped, now)), longest);
  const double decay = is_sliced ? 60 / (60 + seconds) : 0.8;
  stream.recent_seconds = stream.recent_seconds * decay + seconds;
  stream.recent_pages = stream.recent_pages * decay + count;
  stream.position.pace = from_seconds(stream.recent_seconds / stream.recent_pages);

  if (stream.window.chapter != access.chapter) {
    stream.position = {.pace = stream.position.pace, .certainty = access.certainty};
  }
  stream.window.held -= std::min(stream.window.held, pages);
  move(stream, access.chapter, access.last);
  const bool was_on_loan = stream.used < env_.policy.slow_start;
  if (stream.is_racing()) stream.used -= std::min<std::size_t>(stream.used, 1);
  if (access.follows_a_pause) stream.used = std::min<std::size_t>(stream.used + (is_sliced ? pages : 1), 128);
  if (was_on_loan && stream.used >= env_.policy.slow_start)
    access.chapter->disk->repay(static_cast<int>(stream.window.ahead));
}

void Streams::move(Stream& stream, const ChapterPtr& chapter, std::size_t page) {
  Window& window = stream.window;
  if (window.chapter != chapter) trace::mark(trace::Category::warm, "chapter opened");
  if (window.chapter != chapter && stream.client.is_neighbour()) {
    forget([other = stream_in(neighbours_, chapter.get())](const Stream& each) { return &each == other; });
    neighbours_.erase(window.chapter.get());
    neighbours_[chapter.get()] = &stream;
  }
  window.chapter = chapter;
  window.page = page;
}

// The window of a stream at a held place lies beyond what is held, so that filling it wakes the disk in good time.
void Streams::resume(Stream& stream, bool has_jumped) {
  Window& window = stream.window;
  const std::optional<Resume> place = places.find(stream.client, *window.chapter, window.page);
  window.stale_before = env_.now();
  window.held = place ? place->held_until - std::min(place->held_until, window.page) : 0;
  stream.is_resumed = place || (stream.is_resumed && !has_jumped);
  if (!place || !has_jumped) return;
  stream.position.pace = place->pace;
  stream.recent_pages = 0.001;  // Its own first step outweighs this.
  stream.recent_seconds = stream.recent_pages * to_seconds(place->pace);
}

void Streams::set_window(Stream& stream) {
  const Policy& policy = env_.policy;
  Window& window = stream.window;
  const Disk& disk = *window.chapter->disk;
  const TimePoint now = env_.now();
  const bool is_earned = stream.used >= policy.slow_start || window.held > 0;
  window.pace = std::max<Duration>(stream.position.pace, 20ms);
  window.credit = is_earned         ? Window::Credit::earned
                  : stream.used > 0 ? Window::Credit::loan
                                    : Window::Credit::first_loan;

  // What is read ahead is wasted when the stream stops, so the lead stays in proportion to how long it has gone on.
  const Duration lead = std::min(disk.horizon() + stream.dwell / 4, policy.max_lead);
  std::size_t limit = std::max<std::size_t>(3 * policy.growth, is_earned ? lead / window.pace : 0);
  if (stream.position.certainty == Certainty::guessed) limit = std::min<std::size_t>(limit, 64);
  if (disk.is_in_doubt(stream.client.audience())) limit = 2;
  if (disk.needs_open_files() && !window.chapter->is_one_file())
    limit = std::min(limit, scheduler_.share_of_open_files());
  const std::size_t earned = policy.growth * (1 + stream.used);
  window.is_refilling |= earned < limit + policy.growth;
  window.ahead = std::min(earned, limit);

  const bool may_be_a_scan = window.chapter->is_media() && !is_earned && now - stream.jumped < policy.player_delay;
  // A share drops a file's cache each time that it finds the file changed.
  const bool is_growing = now - window.chapter->grew < policy.linger;
  // rclone reads ahead of a player by itself, and would fetch it all again for a second reader of the file.
  const bool is_buffered = window.chapter->is_media() && disk.mount.type == "fuse.rclone";
  if (may_be_a_scan || is_growing || is_buffered || stream.is_racing() ||
      !disk.is_worth_warming(stream.client.audience(), now))
    window.ahead = 0;
  scheduler_.update(window);
}

void Streams::forget(const std::function<bool(const Stream&)>& is_gone) {
  streams_.remove_if([&](Stream& stream) {
    if (!is_gone(stream)) return false;
    scheduler_.remove(stream.window);
    stream.client.is_neighbour() ? neighbours_.erase(stream.window.chapter.get()) : by_key_.erase(stream.client.key);
    return true;
  });
}

void Streams::forget_old() {
  forget([now = env_.now()](const Stream& stream) { return now - stream.window.moved >= 30min; });
}

bool Streams::is_present(const Stream& stream) const {
  return env_.now() - stream.window.moved < (stream.used >= env_.policy.slow_start ? Duration(10min) : 9s);
}

}  // namespace pagewarm::engine
