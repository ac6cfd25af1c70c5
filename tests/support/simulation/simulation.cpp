#include "tests/support/simulation/simulation.h"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>

namespace pagewarm::simulation {
namespace {

std::deque<Extent> in_pieces(Extent extent) {
  constexpr std::uint64_t read_bytes = 128 << 10;
  std::deque<Extent> pieces;
  for (std::uint64_t at = extent.offset; at < extent.end(); at += read_bytes) {
    pieces.push_back({at, std::min(read_bytes, extent.end() - at)});
  }
  return pieces;
}

}  // namespace

bool Simulation::is_cached(const std::string& chapter, std::size_t page) {
  const auto [file, extent] = shelf.page_at(chapter, page);
  return nas.is_cached(file, extent, now());
}

bool Simulation::is_cached(const std::string& chapter) {
  for (std::size_t page = 0; page < shelf.items.at(chapter).shape->pages.size(); ++page) {
    if (!is_cached(chapter, page)) return false;
  }
  return true;
}

std::uint64_t Simulation::bytes_ahead(const std::string& below) const {
  std::uint64_t total = 0;
  for (const auto& [file, bytes] : nas.fetched_by_us) total += file.starts_with(below) ? bytes : 0;
  return total;
}

std::vector<const engine::Stream*> Simulation::readers() const {
  std::vector<const engine::Stream*> present;
  for (const engine::Stream& stream : engine->streams.all()) {
    if (engine->streams.is_present(stream)) present.push_back(&stream);
  }
  return present;
}

std::vector<std::string> Simulation::held() const {
  std::vector<std::string> places;
  for (const auto& [id, entry] : engine->deck.places.all()) {
    if (entry->holds[engine::core_tier])
      places.push_back(fmt::format("{} {}", entry->chapter().text(), entry->start->here.page));
  }
  std::ranges::sort(places);
  return places;
}

void Simulation::sleep() {
  pass(2min);
  nas.evict();
  pass(nas.knobs.standby + 1h);
}

Simulation::CursorPtr Simulation::open_as_neighbour(const std::string& file) {
  raise(Event::opened, file);
  return std::make_shared<Nas::Cursor>(nas.open(file, false));
}

void Simulation::read_as_neighbour(const CursorPtr& cursor, std::deque<Extent> extents, const Then& then) {
  if (extents.empty()) return then();
  const TimePoint done = nas.read(*cursor, extents.front(), now()) + 20us;
  extents.pop_front();
  at(done, [this, cursor, extents = std::move(extents), then]() mutable {
    if (reads_raise_events) raise(Event::read, cursor->file);
    read_as_neighbour(cursor, std::move(extents), then);
  });
}

void Simulation::open_and_read(const std::string& file, std::deque<Extent> extents, const Then& then) {
  read_as_neighbour(open_as_neighbour(file), std::move(extents), [=, this] {
    raise(Event::closed, file);
    then();
  });
}

void Simulation::turn(const Sitting& sitting, const CursorPtr& held, const Waits& waits) {
  const Shelf::Item& item = shelf.items.at(sitting.chapter);
  const formats::Chapter& shape = *item.shape;
  const auto [file, extent] = shelf.page_at(sitting.chapter, sitting.first);
  std::deque<Extent> extents = in_pieces(extent);
  CursorPtr cursor = held && held->file == file ? held : nullptr;
  if (held && !cursor) raise(Event::closed, held->file);
  if (!cursor) {
    for (const formats::Range& range : shape.opening) extents.push_front(range.extent);
    extents.insert(extents.begin(), item.timeline.opening.begin(), item.timeline.opening.end());
    if (shape.kind == formats::Chapter::Kind::sliced) cursor = open_as_neighbour(file);
  }

  Sitting rest = sitting;
  if (++rest.first == shape.pages.size()) std::tie(rest.chapter, rest.first) = std::pair(item.next, 0);
  const auto then = [=, this, began = now()] {
    waits->push_back(now() - began);
    if (waits->size() < rest.count) return at(now() + rest.pace, [=, this] { turn(rest, cursor, waits); });
    if (cursor) at(now() + rest.pace / 2, [=, this] { raise(Event::closed, cursor->file); });
  };
  if (cursor) return read_as_neighbour(cursor, extents, then);
  if (sitting.client.empty()) return open_and_read(file, extents, then);

  const auto request =
      engine->accesses.begin_request(shape.path.child(shape.pages[sitting.first].name), engine::Client{sitting.client});
  const auto residency = nas.is_cached(file, extent, now()) ? storage::Residency::warm : storage::Residency::cold;
  Nas::Cursor own = cursor_of(file) != nullptr ? *cursor_of(file) : nas.open(file, false);
  own.is_ours = false;
  const Duration took = nas.read(own, extent, now()) - now();
  at(now() + took + 20us, [=, this, length = extent.length] {
    engine->accesses.request_got(request, {0, length}, {residency, took, took});
    engine->accesses.end_request(request);
    then();
  });
}

Simulation::Waits Simulation::start(const Sitting& sitting) {
  const Waits waits = std::make_shared<std::vector<Duration>>();
  turn(sitting, nullptr, waits);
  return waits;
}

std::vector<Duration> Simulation::sit(const Sitting& sitting) {
  const Waits waits = start(sitting);
  run_until([&] { return waits->size() == sitting.count; });
  pass(sitting.pace);
  return *waits;
}

Duration Simulation::copy(const std::vector<std::string>& chapters) {
  const TimePoint began = now();
  for (const std::string& chapter : chapters) {
    const formats::Chapter& shape = *shelf.items.at(chapter).shape;
    for (std::size_t page = 0; page < (shape.kind == formats::Chapter::Kind::folder ? shape.pages.size() : 1); ++page) {
      const std::string file = shelf.page_at(chapter, page).first;
      bool is_done = false;
      open_and_read(file, in_pieces({0, nas.size_of(file)}), [&] { is_done = true; });
      run_until([&] { return is_done; });
    }
  }
  return now() - began;
}

Duration Simulation::walk_headers(const std::string& chapter) {
  const TimePoint began = now();
  const formats::Chapter& shape = *shelf.items.at(chapter).shape;
  std::deque<Extent> extents{shape.opening[0].extent};
  for (const formats::Page& page : shape.pages) extents.push_back({page.stored.offset, 4096});
  bool is_done = false;
  open_and_read(chapter, extents, [&] { is_done = true; });
  run_until([&] { return is_done; });
  return now() - began;
}

Duration sum(std::span<const Duration> waits) { return std::accumulate(waits.begin(), waits.end(), Duration{}); }

Duration longest(std::span<const Duration> waits) { return *std::ranges::max_element(waits); }

}  // namespace pagewarm::simulation
