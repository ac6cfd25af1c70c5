#include "trace/flight_recorder.h"

#include <algorithm>
#include <cstring>
#include <utility>

#include "trace/phases.h"

namespace pagewarm::trace {
namespace {

constexpr std::size_t max_kept_text = 1024;
/// No event has more than four texts and its source.
constexpr std::size_t max_packed_bytes = 5 * max_kept_text + 2 * sizeof(Line);

/// An event is its fields one after another, as they lie in memory.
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
  template <class Value>
  void operator()(const std::optional<Value>& value) {
    (*this)(value.has_value());
    if (value) (*this)(*value);
  }
};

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

void pack_fields(auto& any_event, auto& packer) {
  const auto each_field = [&](auto& event) {
    if constexpr (requires { event.fields(); }) for_each_field(event, [&](const auto&, auto& value) { packer(value); });
  };
  std::visit(each_field, any_event);
}

template <std::size_t... indexes>
AnyEvent empty_event(std::size_t index, std::index_sequence<indexes...> /*all*/) {
  static constexpr std::array events{AnyEvent(std::in_place_index<indexes>)...};
  return events[index];
}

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

void FlightRecorder::Block::for_each(std::int64_t since, const std::function<void(const Line&)>& visit) const {
  if (last_t_ < since) return;
  for (Unpacker unpack{bytes_.get()}; unpack.next != bytes_.get() + size_;) {
    Line line{
        .t = unpack.read<std::int64_t>(),
        .source = unpack.read<Text>(),
        .event = empty_event(unpack.read<std::uint8_t>(), std::make_index_sequence<std::variant_size_v<AnyEvent>>()),
        .missing = unpack.read<std::uint32_t>()};
    pack_fields(line.event, unpack);
    if (line.t >= since) visit(line);
  }
}

FlightRecorder::Block& FlightRecorder::append(std::deque<Block>& ring, const Line& line) {
  if (ring.empty() || ring.back().size_ + max_packed_bytes > Block::capacity) ring.emplace_back();
  Block& block = ring.back();
  Packer pack{block.bytes_.get() + block.size_};
  pack(line.t);
  pack(line.source);
  pack(static_cast<std::uint8_t>(line.event.index()));
  pack(static_cast<std::uint32_t>(line.missing.to_ulong()));
  pack_fields(line.event, pack);
  block.size_ = pack.end - block.bytes_.get();
  block.last_t_ = std::max(block.last_t_, line.t);
  return block;
}

void FlightRecorder::take(const Line& line) {
  const auto keep = [&](const auto& event) {
    if (is_notable(event)) return static_cast<void>(append(slow_, line));
    Block& block = append(quick_, line);
    if (line.source.empty()) summarise(block.summary_, event);
  };
  std::visit(keep, line.event);
  if (quick_.size() * Block::capacity > limits_.quick_bytes) omit_oldest();
  if (slow_.size() * Block::capacity > limits_.slow_bytes) forget_oldest();
}

void FlightRecorder::omit_oldest() {
  constexpr std::int64_t gathering_ms = 10'000;
  const Block& oldest = quick_.front();
  if (std::holds_alternative<Omitted>(omitted_.event) && std::abs(oldest.last_t_ - omitted_since_) > gathering_ms) {
    append(slow_, std::exchange(omitted_, {}));
  }
  if (!std::holds_alternative<Omitted>(omitted_.event)) {
    omitted_.event = Omitted{};
    omitted_since_ = oldest.last_t_;
  }
  omitted_.t = oldest.last_t_;
  for_each_field(std::get<Omitted>(omitted_.event),
                 [&](const auto& field, auto& sum) { sum += oldest.summary_.*field.member; });
  quick_.pop_front();
}

// The quick events of that time go too, or it would look as if all had been well.
void FlightRecorder::forget_oldest() {
  const std::int64_t until = slow_.front().last_t_;
  slow_.pop_front();
  while (!quick_.empty() && quick_.front().last_t_ <= until) quick_.pop_front();
  if (omitted_.t <= until) omitted_ = {};
}

std::vector<FlightRecorder::Block> FlightRecorder::snapshot() const {
  std::deque<Block> blocks;
  if (std::holds_alternative<Omitted>(omitted_.event)) append(blocks, omitted_);
  for (const auto* ring : {&slow_, &quick_}) blocks.insert(blocks.end(), ring->begin(), ring->end());
  return {blocks.begin(), blocks.end()};
}

}  // namespace pagewarm::trace
