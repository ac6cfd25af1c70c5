#include "trace/phases.h"

namespace pagewarm::trace {

PhaseTimes phase_times(const Request& request) {
  constexpr std::size_t read_rest = 4, net_wait = 5, upstream = 6;
  PhaseTimes times;
  auto& ms = times.ms;
  times.finished[net_wait] = request.net_wait >= 0;
  times.finished[upstream] = request.upstream >= 0;
  ms[net_wait] = clamp_ms(request.net_wait.value_or(0));
  ms[upstream] = clamp_ms(request.upstream.value_or(request.access ? 0 : request.ms - ms[net_wait]));
  if (!request.access) return times;

  const std::array marks{&request.access, &request.stat, &request.open, &request.first, &request.read_end};
  float reached = 0;
  std::size_t next = 0;
  for (std::size_t phase = 0; phase < marks.size(); ++phase) {
    if (!*marks[phase]) continue;
    times.finished[phase] = *marks[phase] >= 0;
    reached += ms[phase] = clamp_ms(**marks[phase] - reached);
    next = phase + 1;
  }
  const float after_last_mark = clamp_ms(request.ms - reached);
  if (next == marks.size()) {
    // The client's wait may fall before the last read or after it. Only the first kind stretched the reads.
    ms[read_rest] = clamp_ms(ms[read_rest] - clamp_ms(ms[net_wait] - after_last_mark));
  } else if (request.aborted || request.status >= 499 || request.first) {
    ms[next] = clamp_ms(after_last_mark - ms[net_wait]);
  }
  if (request.disk) ms[read_rest] = std::min(ms[read_rest], clamp_ms(*request.disk));
  return times;
}

}  // namespace pagewarm::trace
