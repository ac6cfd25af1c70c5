#include "trace/tracer.h"

#include <utility>

#include "base/text.h"

namespace pagewarm::trace {
namespace {

// Many small batches, so that a long queue is never copied to grow.
constexpr std::size_t batch_bytes = 64 << 10;
constexpr std::size_t usual_max_line_bytes = 2 << 10;

}  // namespace

void Tracer::set_on(bool on) {
  const WallTime time = now();
  const std::scoped_lock lock(mutex_);
  if (on_.exchange(on) == on) return;
  if (std::string* text = room_for_line(time)) append_line(*text, time, Switched{on});
}

std::string* Tracer::room_for_line(WallTime time) {
  std::vector<Batch>& batches = queue_.batches;
  const std::size_t last_bytes = batches.empty() ? 0 : batches.back().text.size();
  if (bytes_before_last_batch_ + last_bytes >= options_.queue_bytes) {
    ++queue_.dropped;
    ++dropped_;
    return nullptr;
  }
  const auto day = std::chrono::floor<std::chrono::days>(time);
  const bool is_full = last_bytes + usual_max_line_bytes > batch_bytes;
  if (batches.empty() || batches.back().day != day || is_full) {
    bytes_before_last_batch_ += last_bytes;
    std::string& text = batches.emplace_back(Batch{day, {}}).text;
    if (!spare_.empty()) {
      text = std::move(spare_.back().text);
      text.clear();
      spare_.pop_back();
    }
    if (is_full) text.reserve(batch_bytes);
  }
  return &batches.back().text;
}

Tracer::Taken Tracer::take() {
  const std::scoped_lock lock(mutex_);
  bytes_before_last_batch_ = 0;
  return std::exchange(queue_, {});
}

void Tracer::recycle(std::vector<Batch> spent) {
  const std::scoped_lock lock(mutex_);
  spare_.swap(spent);
}

std::vector<std::string> Tracer::take_lines() {
  std::vector<std::string> lines;
  for (const Batch& batch : take().batches) {
    for (const Text line : split(trimmed(batch.text), '\n')) lines.emplace_back(line);
  }
  return lines;
}

}  // namespace pagewarm::trace
