#include "tests/month/replay.h"

#include <algorithm>
#include <ranges>

#include "readahead/storage/extents.h"

namespace pagewarm::month {
namespace {

using Event = simulation::Machine::Event;
using Kind = Call::Kind;

bool reads(const Call& call) { return call.kind == Kind::read || call.kind == Kind::send; }

Extent overlap_of(Extent one, Extent other) {
  const std::uint64_t offset = std::max(one.offset, other.offset);
  return {offset, std::max(std::min(one.end(), other.end()), offset) - offset};
}

}  // namespace

Replay::Replay(simulation::Machine& machine, const Recording& recording, const std::string& top)
    : machine_(machine), calls_(recording) {
  for (Call& call : calls_) call.path = call.path.empty() ? top : top + '/' + call.path;
}

void Replay::begin() {
  zero_ = machine_.now();
  if (calls_.front().kind == Kind::start) judge_start();
  step();
}

void Replay::judge_start() {
  const Call& start = calls_.front();
  const simulation::Shelf::Item& item = machine_.shelf.items.at(start.path);
  const simulation::Timeline& timeline = item.timeline;
  std::map<std::string, std::vector<Extent>> runs;
  for (const Call& call :
       calls_ | std::views::take_while([](const Call& each) { return each.kind != Kind::playing; })) {
    // A service that preloads other chapters does not wait for them.
    if (reads(call) && storage::Path(item.shape->path).contains(simulation::path_of(call.path)))
      runs[call.path].push_back(call.extent);
  }
  for (auto& [file, extents] : runs) needed_[file] = storage::merged(std::move(extents));

  if (timeline.duration > 0) {
    // Of the run that leads to the position, all up to there counts. Of the others, what opens the file does.
    const std::uint64_t offset = timeline.offset_at(start.position);
    Extent played{offset, timeline.offset_at(start.position + to_seconds(machine_.nas.knobs.spin_up)) - offset};
    std::vector<Extent> needed;
    for (const Extent& run : needed_[start.path]) {
      if (run.offset <= offset && offset < run.end()) played = {run.offset, played.end() - run.offset};
      for (const Extent& opening : timeline.opening) needed.push_back(overlap_of(run, opening));
    }
    needed.push_back(played);
    needed_[start.path] = storage::merged(std::move(needed));
    played_offset_ = offset;
  }
  is_playing_ = false;
  was_asleep = machine_.nas.is_asleep(machine_.shelf.disk_of(start.path), zero_);
  for (const auto& [file, extents] : needed_) {
    for (const Extent& extent : extents) {
      needed_bytes += extent.length;
      has_waited = has_waited || (was_asleep && !machine_.nas.is_cached(file, extent, zero_));
    }
  }
}

simulation::Nas::Cursor& Replay::cursor_of(const std::string& file) {
  return cursors_.try_emplace(file, simulation::Nas::Cursor{file}).first->second;
}

void Replay::step() {
  for (; !is_over(); ++next_) {
    const Call& call = calls_[next_];
    if (zero_ + call.at > machine_.now())
      return machine_.at(zero_ + call.at, [self = shared_from_this()] { self->step(); });
    if (reads(call) && call.extent.length > 0) return read(call, 0, machine_.now());
    if (call.kind == Kind::open) cursors_[call.path] = machine_.nas.open(call.path, false);
    if (call.kind == Kind::open) machine_.raise(Event::opened, call.path);
    if (call.kind == Kind::close) machine_.raise(Event::closed, call.path);
    if (call.kind == Kind::list) machine_.raise(Event::listed, call.path);
    is_playing_ = is_playing_ || call.kind == Kind::playing;
  }
}

// One call that sends a whole film fills the player's buffer at once, and then keeps to its pace.
void Replay::read(const Call& call, std::uint64_t done, TimePoint began) {
  constexpr std::uint64_t piece_bytes = 256 << 10, buffer_bytes = 150 << 20;
  const TimePoint now = machine_.now();
  const Extent piece{call.extent.offset + done, std::min(piece_bytes, call.extent.length - done)};
  const TimePoint arrival = machine_.nas.read(cursor_of(call.path), piece, now) + 50us;
  const auto raise = [self = shared_from_this(), path = call.path] { self->machine_.raise(Event::read, path); };
  done += piece.length;

  if (arrival - now > 1s && !is_playing_) {
    const auto& needed = needed_[call.path];
    const bool is_needed = std::ranges::any_of(needed, [&](Extent each) { return overlap_of(each, piece).length > 0; });
    if (is_needed) zero_ += arrival - now;
    if (!is_needed && played_offset_ && call.kind == Kind::read && (piece.end() < *played_offset_)) {
      machine_.at(arrival, raise);
      skip_run(call);
      return step();
    }
  }
  const std::uint64_t at_once = call.kind == Kind::send ? std::min(buffer_bytes, call.extent.length - 1) : 0;
  const double share =
      static_cast<double>(done - std::min(done, at_once)) / static_cast<double>(call.extent.length - at_once);
  const bool is_last = done == call.extent.length;
  if (call.kind == Kind::read || is_last) machine_.at(arrival, raise);
  machine_.at(std::max(arrival, began + from_seconds(to_seconds(call.took) * share)),
              [=, &call, self = shared_from_this()] {
                if (!is_last) return self->read(call, done, began);
                ++self->next_;
                self->step();
              });
}

void Replay::skip_run(const Call& call) {
  std::uint64_t end = call.extent.end();
  for (Call& later : std::span(calls_).subspan(++next_)) {
    if (later.kind == Kind::playing) break;
    if (!reads(later) || later.path != call.path || later.extent.offset != end) continue;
    end = later.extent.end();
    later.extent.length = 0;
  }
}

}  // namespace pagewarm::month
