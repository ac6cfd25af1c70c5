#include "tools/report/analysis/split.h"

#include <algorithm>
#include <array>
#include <optional>

namespace pagewarm::report {
namespace {

ServerTimes split_proxied(const trace::Request& request) {
  ServerTimes times;
  times[Phase::net_wait] = sane(request.net_wait.value_or(0));
  times[Phase::upstream] = sane(request.upstream.value_or(request.ms - times[Phase::net_wait]));
  return times;
}

}  // namespace

ServerTimes split(const trace::Request& request) {
  if (!request.access) return split_proxied(request);
  ServerTimes times;
  const float net_wait = times[Phase::net_wait] = sane(request.net_wait.value_or(0));
  const std::array marks{request.access, request.stat, request.open, request.first, request.read_end};
  float reached = 0;
  std::size_t finished = 0;
  for (std::size_t i = 0; i < marks.size(); ++i) {
    if (!marks[i]) continue;
    times.values[i] = sane(*marks[i] - reached);
    reached += times.values[i];
    finished = i + 1;
  }
  const float after_last_mark = sane(request.ms - reached);
  if (finished == marks.size()) {
    // The client's wait may fall before the last read or after it. Only the first kind stretched the reads.
    times[Phase::read_rest] = sane(times[Phase::read_rest] - sane(net_wait - after_last_mark));
  } else if (request.aborted || request.status >= 499 || request.first) {
    times.values[finished] = sane(after_last_mark - net_wait);
  }
  if (request.disk) times[Phase::read_rest] = std::min(times[Phase::read_rest], sane(*request.disk));
  times[Phase::upstream] = sane(request.upstream.value_or(0));
  return times;
}

ServerTimes split(const trace::Probe& probe) {
  ServerTimes times;
  const float lookup = times[Phase::stat] = sane(probe.stat_ms.value_or(0));
  const float reading = probe.ms ? sane(*probe.ms - lookup) : sane(probe.first_ms.value_or(0));
  times[Phase::first_read] = std::min(sane(probe.first_ms.value_or(reading)), reading);
  times[Phase::read_rest] = reading - times[Phase::first_read];
  return times;
}

LoadTimes split(const ServerTimes& server, float ms, const BrowserTiming* browser) {
  LoadTimes times;
  std::ranges::copy(server.values, times.values.begin());
  // What no phase accounts for passed while the body was on its way, from the service or to the client.
  const bool service_was_slower = server[Phase::upstream] > server[Phase::net_wait];
  times[service_was_slower ? Phase::upstream : Phase::net_wait] += sane(ms - server.sum());
  if (browser == nullptr) return times;

  times[Phase::queue] = browser->queue;
  times[Phase::connect] = browser->connect;
  const float unseen = sane(browser->total - browser->queue - browser->connect - ms);
  const float until_first_byte = server.sum() - server[Phase::read_rest] - server[Phase::net_wait];
  times[Phase::ttfb] = std::min(sane(browser->ttfb - until_first_byte), unseen);
  times[Phase::download] = unseen - times[Phase::ttfb];
  return times;
}

}  // namespace pagewarm::report
