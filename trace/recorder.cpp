#include "trace/recorder.h"

#include <algorithm>
#include <utility>

namespace pagewarm::trace {
namespace {

template <class Entry>
void collect_samples(const Ring<Entry>& ring, std::uint64_t from, std::size_t limit, std::vector<Sample>& out) {
  std::size_t index = ring.size();
  while (index > 0 && ring[index - 1].sequence >= from) --index;
  for (; index < ring.size() && limit > 0; ++index, --limit) {
    out.push_back({ring[index].sequence, ring[index].at, ring[index].what});
  }
}

}  // namespace

Recorder::Contents::Contents(Sizes sizes) : spans(sizes.spans), markers(sizes.markers), gauges(sizes.gauges) {
  totals.reserve(max_points);
}

Recorder::Recorder() : contents_(Sizes{}) {}

PointTotals* Recorder::totals_of(const Point& point) {
  auto& [spans, markers, gauges, totals, slots] = contents_;
  for (std::uint64_t probe = point.name.hash() + static_cast<unsigned>(point.category);; ++probe) {
    std::uint8_t& slot = slots[probe % slots.size()];
    if (slot == 0) {
      if (totals.size() == max_points) return nullptr;
      totals.emplace_back().point = point;
      slot = static_cast<std::uint8_t>(totals.size());
    }
    PointTotals& found = totals[slot - 1];
    if (found.point.name.hash() == point.name.hash() && found.point.category == point.category) return &found;
  }
}

void Recorder::add(TimePoint at, const Span& span) {
  const std::scoped_lock lock(mutex_);
  contents_.spans.push({next_++, at, span});
  if (PointTotals* totals = totals_of(span.point)) {
    totals->count += span.count;
    totals->bytes += span.bytes;
    if (span.took) totals->durations.add(*span.took);
  }
}

void Recorder::add(TimePoint at, Marker marker) {
  const std::scoped_lock lock(mutex_);
  contents_.markers.push({next_++, at, std::move(marker)});
}

void Recorder::add(TimePoint at, Gauges gauges) {
  const std::scoped_lock lock(mutex_);
  contents_.gauges.push({next_++, at, std::move(gauges)});
}

void Recorder::reset(Sizes sizes) {
  Contents fresh(sizes);
  const std::scoped_lock lock(mutex_);
  std::swap(contents_, fresh);
  first_ = next_;
}

Recorder::Page Recorder::since(std::uint64_t cursor, std::size_t limit) const {
  Page page;
  std::uint64_t from = 0;
  {
    const std::scoped_lock lock(mutex_);
    from = cursor > next_ ? first_ : std::max(cursor, first_);
    page.cursor = next_;
    collect_samples(contents_.spans, from, limit, page.samples);
    collect_samples(contents_.markers, from, limit, page.samples);
    collect_samples(contents_.gauges, from, limit, page.samples);
  }
  std::ranges::sort(page.samples, {}, &Sample::sequence);
  if (page.samples.size() >= limit) {
    page.samples.resize(limit);
    page.cursor = page.samples.empty() ? from : page.samples.back().sequence + 1;
  }
  page.missed = page.cursor - from - page.samples.size();
  return page;
}

std::uint64_t Recorder::cursor() const {
  const std::scoped_lock lock(mutex_);
  return next_;
}

std::vector<PointTotals> Recorder::totals() const {
  const std::scoped_lock lock(mutex_);
  return contents_.totals;
}

}  // namespace pagewarm::trace
