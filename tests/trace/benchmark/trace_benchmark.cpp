// What a measure point costs in each mode, and what a trace line costs. docs/live-diagnostics.md has the figures.
#include <benchmark/benchmark.h>
#include <malloc.h>

#include <array>

#include "trace/measure.h"
#include "trace/recorder.h"
#include "trace/tracer.h"

namespace pagewarm::trace {
namespace {

/// The argument is the mode. `heapGrowth` shows any allocation that is kept.
template <class Point>
void in_each_mode(benchmark::State& state, Point point) {
  const auto mode = static_cast<std::size_t>(state.range(0));
  state.SetLabel(std::array{"off", "signpost", "full"}[mode]);
  Recorder recorder;
  direct_points(mode >= 1, mode == 2 ? &recorder : nullptr);
  const std::size_t heap_before = ::mallinfo2().uordblks;
  for ([[maybe_unused]] auto iteration : state) point();
  const std::size_t heap_after = ::mallinfo2().uordblks;
  state.counters["heapGrowth"] = static_cast<double>(heap_after - heap_before);
  direct_points(true, nullptr);
}

void scope(benchmark::State& state) {
  in_each_mode(state, [] { const Scope measured{Category::scan, "full"}; });
}

void interval(benchmark::State& state) {
  in_each_mode(state, [] { Interval{Category::warm, "read"}.end(600'000); });
}

void event(benchmark::State& state) {
  in_each_mode(state, [] { count(Category::warm, "hit", 1, 600'000); });
}

/// The argument says where it goes: nowhere, to the flight recorder, or into a line of the trace.
void request_event(benchmark::State& state) {
  state.SetLabel(std::array{"nowhere", "flight recorder", "trace"}[state.range(0)]);
  Tracer tracer;
  Recorder recorder;
  if (state.range(0) == 1) tracer.add_sink([&](const Line& line) { recorder.take(line); });
  tracer.set_on(state.range(0) == 2);
  const Request request{"GET",   "/files/A Long Series Name/Chapter 112/017.jpg",
                        200,     0.412,
                        614'400, 37,
                        false,   0.004,
                        0.051,   0.072,
                        0.118,   0.301,
                        0.236,   0.021,
                        "warm",  0.002};
  std::size_t lines = 0;
  for ([[maybe_unused]] auto iteration : state) {
    tracer.write(request);
    if (++lines % 5000 == 0) tracer.recycle(tracer.take().batches);
  }
}

BENCHMARK(scope)->DenseRange(0, 2);
BENCHMARK(interval)->DenseRange(0, 2);
BENCHMARK(event)->DenseRange(0, 2);
BENCHMARK(request_event)->DenseRange(0, 2);

}  // namespace
}  // namespace pagewarm::trace
