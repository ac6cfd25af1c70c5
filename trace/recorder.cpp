#include "trace/recorder.h"

#include <algorithm>
#include <cstring>
#include <ranges>
#include <span>
#include <utility>

#include "trace/phases.h"

namespace pagewarm::trace {
namespace {

constexpr std::size_t max_kept_text = 1024;
/// No event has more than four texts and its source.
constexpr std::size_t max_packed_bytes = 5 * max_kept_text + 2 * sizeof(Line);

/// Calls `codec` on each part of an event or sample, so that packing and unpacking cannot disagree.
template <class Record>
void for_each_part(Record& record, auto& codec) {
  if constexpr (requires { record.fields(); }) {
    for_each_field(record, [&](const auto& /*field*/, auto& value) { codec(value); });
  } else if constexpr (requires { record.note; }) {
    codec(record.point);
    codec(record.note);
  } else if constexpr (requires { record.values; }) {
    codec(record.values);
  } else {
    codec(record);
  }
}

/// A record is its parts one after another, as they lie in memory.
struct Packer {
  char* end;

  template <class Value>
  void operator()(const Value& value) {
    std::memcpy(end, &value, sizeof value);
    end += sizeof value;
  }
  void operator()(const Text& text) {
    const auto size = static_cast<std::uint16_t>(std::min(text.size(), max_kept_text));
    (*this)(size);
    end = std::copy_n(text.begin(), size, end);
  }
  template <std::ranges::contiguous_range Items>
  void operator()(const Items& items) {
    (*this)(Text(reinterpret_cast<const char*>(items.data()), std::span(items).size_bytes()));
  }
  void operator()(const AnyEvent& any) {
    (*this)(static_cast<std::uint8_t>(any.index()));
    std::visit([this](const auto& event) { for_each_part(event, *this); }, any);
  }
  template <class Value>
  void operator()(const std::optional<Value>& value) {
    (*this)(value.has_value());
    if (value) (*this)(*value);
  }
};

template <std::size_t... indexes>
AnyEvent empty_event(std::size_t index, std::index_sequence<indexes...> /*all*/) {
  static constexpr std::array events{AnyEvent(std::in_place_index<indexes>)...};
  return events[index];
}

struct Unpacker {
  const char* next;

  template <class Value>
  void operator()(Value& value) {
    std::memcpy(&value, next, sizeof value);
    next += sizeof value;
  }
  void operator()(Text& text) {
    const auto size = read<std::uint16_t>();
    text = {std::exchange(next, next + size), size};
  }
  template <std::ranges::contiguous_range Items>
  void operator()(Items& items) {
    const auto bytes = read<Text>();
    items.resize(bytes.size() / sizeof items[0]);
    std::copy_n(bytes.begin(), std::span(items).size_bytes(), reinterpret_cast<char*>(items.data()));
  }
  void operator()(AnyEvent& any) {
    any = empty_event(read<std::uint8_t>(), std::make_index_sequence<std::variant_size_v<AnyEvent>>());
    std::visit([this](auto& event) { for_each_part(event, *this); }, any);
  }
  template <class Value>
  void operator()(std::optional<Value>& value) {
    if (read<bool>()) (*this)(value.emplace());
  }
  template <class Value>
  Value read() {
    Value value{};
    (*this)(value);
    return value;
  }
};

/// Half of what a verdict calls slow, so that what explains a slow load is kept with it.
constexpr double notable_ms = default_slow_ms / 2;

bool is_notable(const Request& request) {
  if (request.status >= (is_page(request) ? 400 : 500) && request.status != 499) return true;
  return request.ms >= notable_ms && as_waited_for(request).ms >= notable_ms;
}
bool is_notable(const Seen& seen) { return !seen.warmed && std::max(seen.first_ms, seen.ms) >= notable_ms; }
bool is_notable(const Ahead& batch) {
  return std::max(batch.first_ms, batch.lookup_ms) >= notable_ms || batch.failed > 0;
}
bool is_notable(const Resource& image) { return image.total >= notable_ms; }
bool is_notable(const LoopLag& loop) { return loop.lag_max >= notable_ms; }
bool is_notable(const Deck& deck) { return deck.ms.has_value(); }
bool is_notable(const Probe& /*probe*/) { return true; }
bool is_notable(const Scan& /*scan*/) { return true; }
bool is_notable(const auto& /*event*/) { return false; }

void summarise(Omitted& sum, const Request& request) {
  sum.loads += is_page(request) && !failed_quickly(request) ? 1 : 0;
}
void summarise(Omitted& sum, const Seen& seen) { sum.reads += seen.first_ms || seen.ms ? 1 : 0; }
void summarise(Omitted& sum, const Ahead& batch) { sum.batches += batch.first_ms ? 1 : 0; }
void summarise(Omitted& sum, const PageUsed& page) { ++(page.hit ? sum.hits : sum.misses); }
void summarise(Omitted& /*sum*/, const auto& /*event*/) {}

}  // namespace

void Recorder::Block::for_each(std::int64_t since, const std::function<void(const Line&)>& visit) const {
  if (last_ < since) return;
  for (Unpacker unpack{bytes_.get()}; unpack.next != bytes_.get() + size_;) {
    const Line line{unpack.read<std::int64_t>(), unpack.read<Text>(), unpack.read<AnyEvent>(),
                    unpack.read<std::uint32_t>()};
    if (line.t >= since) visit(line);
  }
}

Recorder::Block& Recorder::append(Ring& ring, std::int64_t key, const auto&... parts) {
  if (ring.empty() || ring.back().size_ + max_packed_bytes > Block::capacity) ring.emplace_back();
  Block& block = ring.back();
  Packer pack{block.bytes_.get() + block.size_};
  pack(key);
  (for_each_part(parts, pack), ...);
  block.size_ = pack.end - block.bytes_.get();
  block.last_ = std::max(block.last_, key);
  ++block.records_;
  return block;
}

Recorder::Block& Recorder::append(Ring& ring, const Line& line) {
  return append(ring, line.t, line.source, line.event, static_cast<std::uint32_t>(line.missing.to_ulong()));
}

void Recorder::take(const Line& line) {
  const auto keep = [&](const auto& event) {
    if (is_notable(event)) return static_cast<void>(append(slow_, line));
    Block& block = append(quick_, line);
    if (line.source.empty()) summarise(block.summary_, event);
  };
  std::visit(keep, line.event);
  if (quick_.size() * Block::capacity > limits_.quick_bytes) omit_oldest();
  if (slow_.size() * Block::capacity > limits_.slow_bytes) forget_oldest();
}

void Recorder::omit_oldest() {
  constexpr std::int64_t gathering_ms = 10'000;
  const Block& oldest = quick_.front();
  if (std::holds_alternative<Omitted>(omitted_.event) && std::abs(oldest.last_ - omitted_since_) > gathering_ms) {
    append(slow_, std::exchange(omitted_, {}));
  }
  if (!std::holds_alternative<Omitted>(omitted_.event)) {
    omitted_.event = Omitted{};
    omitted_since_ = oldest.last_;
  }
  omitted_.t = oldest.last_;
  for_each_field(std::get<Omitted>(omitted_.event),
                 [&](const auto& field, auto& sum) { sum += oldest.summary_.*field.member; });
  quick_.pop_front();
}

// The quick events of that time go too, or it would look as if all had been well.
void Recorder::forget_oldest() {
  const std::int64_t until = slow_.front().last_;
  slow_.pop_front();
  while (!quick_.empty() && quick_.front().last_ <= until) quick_.pop_front();
  if (omitted_.t <= until) omitted_ = {};
}

std::vector<Recorder::Block> Recorder::snapshot() const {
  Ring blocks;
  if (std::holds_alternative<Omitted>(omitted_.event)) append(blocks, omitted_);
  for (const auto* ring : {&slow_, &quick_}) blocks.insert(blocks.end(), ring->begin(), ring->end());
  return {blocks.begin(), blocks.end()};
}

template <class What>
void Recorder::add(TimePoint at, const What& what) {
  const std::scoped_lock lock(mutex_);
  auto& [blocks, records, kept] = std::get<SampleRing<What>>(samples_);
  append(blocks, static_cast<std::int64_t>(next_++), at, what);
  if (++records - blocks.front().records_ >= kept) {
    records -= blocks.front().records_;
    blocks.pop_front();
  }
  if constexpr (std::is_same_v<What, Span>) {
    PointTotals& totals = totals_[what.point.name.hash() << 4 | static_cast<unsigned>(what.point.category)];
    totals.point = what.point;
    totals.count += what.count;
    totals.bytes += what.bytes;
    if (what.took) totals.ms.add(clamp_ms(static_cast<double>(*what.took / 1ns) * 1e-6));
  }
}

template void Recorder::add(TimePoint, const Span&);
template void Recorder::add(TimePoint, const Marker&);
template void Recorder::add(TimePoint, const Gauges&);

void Recorder::reset(Sizes sizes) {
  const std::scoped_lock lock(mutex_);
  samples_ = {{.kept = sizes.spans}, {.kept = sizes.markers}, {.kept = sizes.gauges}};
  totals_.clear();
  first_ = next_;
}

template <class What>
void Recorder::collect(const SampleRing<What>& ring, std::uint64_t from, std::size_t limit, std::vector<Sample>& out) {
  std::size_t left = ring.records;
  for (const Block& block : ring.blocks) {
    if (limit == 0 || std::cmp_less(block.last_, from)) {
      left -= block.records_;
      continue;
    }
    for (Unpacker unpack{block.bytes_.get()}; limit > 0 && unpack.next != block.bytes_.get() + block.size_; --left) {
      Sample sample{unpack.read<std::uint64_t>(), unpack.read<TimePoint>(), What{}};
      for_each_part(std::get<What>(sample.what), unpack);
      if (left > ring.kept || sample.sequence < from) continue;
      out.push_back(std::move(sample));
      --limit;
    }
  }
}

Recorder::Page Recorder::since(std::uint64_t cursor, std::size_t limit) const {
  std::unique_lock lock(mutex_);
  const std::uint64_t from = cursor > next_ ? first_ : std::max(cursor, first_);
  Page page{.cursor = next_};
  const auto rings = samples_;
  lock.unlock();
  std::apply([&](const auto&... ring) { (collect(ring, from, limit, page.samples), ...); }, rings);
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
  const auto all = std::views::values(totals_);
  return {all.begin(), all.end()};
}

}  // namespace pagewarm::trace
