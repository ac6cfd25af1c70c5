#include "tools/report/analysis/digest.h"

#include <algorithm>
#include <string>

#include "tools/report/analysis/names.h"
#include "tools/report/analysis/quiet.h"
#include "tools/report/analysis/split.h"

namespace pagewarm::report {
namespace {

/// A WebSocket or an event stream: it overlaps everything, and nobody waits for its end.
bool stays_open(const trace::Request& request) {
  const bool mostly_idle =
      request.upstream && request.ms > 1000 + 2 * (*request.upstream + request.net_wait.value_or(0));
  return request.status == 101 || request.aborted || request.ms > 120'000 || mostly_idle;
}

Cache cache_of(const std::optional<trace::Text>& cache) {
  if (cache == "warm") return Cache::warm;
  return cache == "cold" ? Cache::cold : Cache::unknown;
}

float given(const std::optional<double>& value) { return value ? sane(*value) : -1; }

}  // namespace

void Digest::add(const trace::ParsedLine& line, OriginId origin) {
  t_ = line.t;
  origin_ = origin;
  source_ = line.source;
  ++figures.lines_in_period;
  figures.first_t = std::min(figures.first_t, t_);
  figures.last_t = std::max(figures.last_t, t_);
  std::visit([this](const auto& event) { take(event); }, line.event);
}

void Digest::record(Series series, const std::optional<double>& value) {
  if (value) record(series, *value);
}

void Digest::record_hit(bool hit) {
  ++figures[hit ? Total::hits : Total::misses];
  record(Series::ahead_hit, hit ? 100 : 0);
}

void Digest::add_to(Total total, std::int64_t amount) { figures[total] += std::max<std::int64_t>(amount, 0); }

void Digest::take(const trace::Request& request) {
  const Read read{.times = split(request),
                  .path = hash_of_path(request.path),
                  .idle_s = given(request.idle_s),
                  .cache = cache_of(request.cache),
                  .failed = request.status >= 500};
  if (request.access || request.image.value_or(false)) {
    take_page(request, read);
  } else {
    take_call(request, read);
  }
  if (request.access) return;
  std::string route = source_.empty() ? "" : std::string(source_.substr(0, 32)) + " ";
  if (!request.method.empty()) route.append(request.method.substr(0, 16)).append(" ");
  figures.routes.add(route + route_of(request.path), t_, sane(request.ms), read.failed);
}

void Digest::take_page(const trace::Request& request, const Read& read) {
  const auto record_if = [&](const auto& measured, Series series, Phase phase) {
    if (measured) record(series, read.times[phase]);
  };
  record_if(request.access, Series::access, Phase::access);
  record_if(request.stat, Series::stat, Phase::stat);
  record_if(request.open, Series::open, Phase::open);
  record_if(request.first, Series::first_read, Phase::first_read);
  record_if(request.read_end, Series::read_rest, Phase::read_rest);
  record_if(request.net_wait, Series::net_wait, Phase::net_wait);
  record_if(request.upstream, Series::upstream, Phase::upstream);
  record(Series::server_total, request.ms);
  if (read.cache != Cache::unknown) record_hit(read.cache == Cache::warm);
  figures.slow_paths.offer(sane(request.ms), read.path, request.path);
  keep(sane(request.ms), read);
}

void Digest::take_call(const trace::Request& request, Read read) {
  const float ms = sane(request.ms);
  if (stays_open(request) || (!request.upstream && ms < Quiet::wake_ms)) return;
  read.kind = request.upstream ? Read::Kind::proxied_call : Read::Kind::call;
  if (request.upstream) figures.slow_paths.offer(ms, read.path, request.path);
  keep(ms, read);
}

void Digest::take(const trace::Resource& resource) {
  if (resource.cached) {
    ++figures[Total::cached_images];
    return;
  }
  const double parts = resource.queue + resource.dns + resource.connect + resource.ttfb + resource.download;
  const BrowserTiming timing{.path = hash_of_path(resource.path),
                             .queue = sane(resource.queue),
                             .connect = sane(resource.dns) + sane(resource.connect),
                             .ttfb = sane(resource.ttfb),
                             .total = sane(resource.total > 0 ? resource.total : parts),
                             .server = given(resource.server)};
  record(Series::queue, resource.queue);
  record(Series::dns, resource.dns);
  record(Series::connect, resource.connect);
  record(Series::ttfb, resource.ttfb);
  record(Series::download, resource.download);
  record(Series::browser_total, timing.total);
  figures.slow_paths.offer(timing.total, timing.path, resource.path);
  keep(0, timing);
  moments.back().start += BrowserTiming::delay_ms;
}

void Digest::take(const trace::View& view) {
  record(Series::turn, view.wait);
  record(view.preloaded ? Series::turn_preloaded : Series::turn_not_preloaded, view.wait);
}

void Digest::take(const trace::Stall& stall) { record(Series::stall, stall.wait); }

void Digest::take(const trace::Frames& frames) {
  record(Series::frame_typical, frames.p50);
  record(Series::frame_slow, frames.p95);
  record(Series::frame_worst, frames.worst);
  if (frames.dropped) record(Series::frames_dropped, static_cast<double>(*frames.dropped));
}

void Digest::take(const trace::Probe& probe) {
  const Read read{.times = split(probe),
                  .idle_s = given(probe.idle_s),
                  .kind = Read::Kind::probe,
                  .cache = cache_of(probe.cache),
                  .failed = probe.error || !(probe.ms || probe.first_ms || probe.stat_ms)};
  if (!read.failed) {
    record(Series::probe_stat, probe.stat_ms);
    record(Series::probe_first, probe.first_ms);
    record(Series::probe_total, probe.ms);
  }
  keep(read.times.sum(), read);
}

void Digest::take(const trace::LoopLag& loop) {
  record(Series::lag_typical, loop.lag_p50);
  record(Series::lag_high, loop.lag_p99);
  record(Series::lag_worst, loop.lag_max);
  record(Series::cpu, loop.cpu);
  record(Series::rss, loop.rss);
  record(Series::heap, loop.heap);
  // A lag that is small beside a slow load explains none.
  const float worst = sane(std::max(loop.lag_max, loop.lag_p99));
  if (worst >= std::max(slow_ms_ / 3, 20.0F)) keep(0, Lag{.typical = sane(loop.lag_p50), .worst = worst});
}

void Digest::take(const trace::Scan& scan) {
  const bool foreign = scan.mode == "foreign";
  record(foreign ? Series::scan_foreign : scan.mode == "check" ? Series::scan_check : Series::scan_full, scan.ms);
  keep(sane(scan.ms), Scanning{foreign});
}

void Digest::take(const trace::Ahead& batch) {
  record(Series::ahead_first, batch.first_ms);
  record(Series::ahead_batch, batch.ms);
  add_to(Total::warmed_files, batch.done);
  add_to(Total::warmed_bytes, batch.bytes);
  add_to(Total::replaced, batch.replaced ? 1 : 0);
  Read read{.idle_s = given(batch.idle_s), .kind = Read::Kind::batch};
  // A batch's whole time may include pauses for its reader, so it is used only for want of the first read's.
  if (batch.first_ms) {
    read.times[Phase::first_read] = sane(*batch.first_ms);
  } else if (batch.done > 0) {
    read.times[Phase::first_read] = sane(batch.ms) / static_cast<float>(batch.done);
    read.files = static_cast<std::uint8_t>(std::min<std::int64_t>(batch.done, 255));
  }
  if (batch.done <= 0 && read.times.sum() == 0) read.cache = Cache::warm;
  keep(read.times.sum(), read);
  moments.back().start = t_ - static_cast<std::int64_t>(sane(batch.ms));
}

void Digest::take(const trace::Scraper& call) {
  figures.scrapers.add(route_of(call.endpoint), t_, sane(call.ms), call.error || call.status.value_or(0) >= 400);
}

void Digest::take(const trace::Switched& switched) {
  if (switched.on) keep(0, TraceStarted{});
}

void Digest::take(const trace::Seen& seen) {
  record_hit(seen.warmed);
  keep(0, Opened{.warmed = seen.warmed, .archive = names_a_whole_chapter(seen.path)});
  if (seen.warmed || sane(seen.first_ms.value_or(0)) == 0) return;
  // That program is the first to read after a quiet, so only its wait can show disks waking.
  Read read{.idle_s = given(seen.idle_s), .kind = Read::Kind::neighbour};
  read.times[Phase::first_read] = sane(*seen.first_ms);
  record(Series::neighbour_first, *seen.first_ms);
  keep(read.times.sum(), read);
}

void Digest::take(const trace::Waste& waste) { add_to(Total::wasted_bytes, waste.bytes); }

void Digest::take(const trace::Drop& drop) { add_to(Total::dropped_lines, drop.lines); }

}  // namespace pagewarm::report
