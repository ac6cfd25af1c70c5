#include "trace/measure.h"

#include <sys/sdt.h>

#include <atomic>

#include "trace/recorder.h"

namespace pagewarm::trace {
namespace {

constinit std::atomic<bool> signposts_on = true;
constinit std::atomic<Recorder*> current_recorder = nullptr;

bool fires_signposts() { return signposts_on.load(std::memory_order_relaxed); }
Recorder* active_recorder() { return current_recorder.load(std::memory_order_acquire); }

/// Tells overlapping intervals apart, without the cost of a counter that threads share.
std::uintptr_t next_interval_id() {
  constinit thread_local std::uintptr_t intervals = 0;
  return reinterpret_cast<std::uintptr_t>(&intervals) * 0x9E3779B1 + ++intervals;
}

}  // namespace

void direct_points(bool signposts, Recorder* recorder) {
  signposts_on = signposts;
  current_recorder = recorder;
}

Interval::Interval(Category category, Name name) : point_{category, name} {
  if (fires_signposts()) {
    id_ = next_interval_id();
    DTRACE_PROBE3(pagewarm, begin, name_of(category), name.text(), id_);
  }
  if (active_recorder() != nullptr) began_ = Clock::now();
}

void Interval::end(std::uint64_t bytes) const {
  if (fires_signposts()) DTRACE_PROBE4(pagewarm, end, name_of(point_.category), point_.name.text(), id_, bytes);
  if (began_ == TimePoint{}) return;
  if (Recorder* recorder = active_recorder()) {
    const TimePoint now = Clock::now();
    recorder->add(now, Span{point_, now - began_, 1, bytes});
  }
}

void count(Category category, Name name, std::uint64_t times, std::uint64_t bytes) {
  if (fires_signposts()) DTRACE_PROBE4(pagewarm, count, name_of(category), name.text(), times, bytes);
  if (Recorder* recorder = active_recorder()) recorder->add(Clock::now(), Span{{category, name}, {}, times, bytes});
}

void timed(Category category, Name name, Duration took, std::uint64_t bytes) {
  if (fires_signposts()) DTRACE_PROBE4(pagewarm, timed, name_of(category), name.text(), took.count(), bytes);
  if (Recorder* recorder = active_recorder()) recorder->add(Clock::now(), Span{{category, name}, took, 1, bytes});
}

void mark(Category category, Name name) {
  if (fires_signposts()) DTRACE_PROBE2(pagewarm, mark, name_of(category), name.text());
  if (Recorder* recorder = active_recorder()) recorder->add(Clock::now(), Marker{{category, name}, {}});
}

}  // namespace pagewarm::trace
