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

float given(const std::optional<double>& value) { return value >= 0 ? sane(*value) : -1; }

}  // namespace

void Digest::add(const trace::ParsedLine& line, OriginId origin) {
  line_ = &line;
  origin_ = origin;
  ++figures.lines_in_period;
  figures.first_t = std::min(figures.first_t, line_->t);
  figures.last_t = std::max(figures.last_t, line_->t);
  std::visit([this](const auto& event) { take(event); }, line.event);
}

void Digest::record(Series series, const std::optional<double>& value) {
  if (value >= 0) figures[series].add(line_->t, sane(*value));
}

bool Digest::is_complete(bool has_main_field) {
  if (!has_main_field) ++figures[Total::incomplete_lines];
  return has_main_field;
}

void Digest::record_hit(bool hit) {
  ++figures[hit ? Total::hits : Total::misses];
  record(Series::ahead_hit, hit ? 100 : 0);
}

void Digest::add_to(Total total, std::int64_t amount) { figures[total] += std::max<std::int64_t>(amount, 0); }

void Digest::take(const trace::Request& request) {
  if (!is_complete(number(&trace::Request::ms).has_value())) return;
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
  std::string route = line_->source.empty() ? "" : std::string(line_->source.substr(0, 32)) + " ";
  if (!request.method.empty()) route.append(request.method.substr(0, 16)).append(" ");
  figures.routes.add(route + route_of(request.path), line_->t, sane(request.ms), read.failed);
}

void Digest::take_page(const trace::Request& request, const Read& read) {
  const auto record_if = [&](const auto& measured, Series series, Phase phase) {
    if (measured >= 0) record(series, read.times[phase]);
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
  using R = trace::Resource;
  const auto queue = number(&R::queue), ttfb = number(&R::ttfb), download = number(&R::download);
  const float parts = sane(resource.queue) + sane(resource.dns) + sane(resource.connect) + sane(resource.ttfb) +
                      sane(resource.download);
  const auto total = resource.total > 0 ? resource.total
                     : ttfb && download ? std::optional<double>(parts)
                                        : std::nullopt;
  if (!is_complete(total.has_value())) return;
  record(Series::queue, queue);
  record(Series::dns, number(&R::dns));
  record(Series::connect, number(&R::connect));
  record(Series::ttfb, ttfb);
  record(Series::download, download);
  record(Series::browser_total, total);
  // What no part accounts for is put down to the network, which is wrong if it may have been the browser's queue.
  const BrowserTiming timing{.path = hash_of_path(resource.path),
                             .queue = sane(resource.queue),
                             .connect = sane(resource.dns) + sane(resource.connect),
                             .ttfb = sane(resource.ttfb),
                             .total = queue ? sane(*total) : parts,
                             .server = given(resource.server)};
  figures.slow_paths.offer(timing.total, timing.path, resource.path);
  keep(0, timing);
  moments.back().start += BrowserTiming::delay_ms;
}

void Digest::take(const trace::View& view) {
  if (!is_complete(number(&trace::View::wait).has_value())) return;
  record(Series::turn, view.wait);
  if (line_->given(&trace::View::preloaded)) {
    record(view.preloaded ? Series::turn_preloaded : Series::turn_not_preloaded, view.wait);
  }
}

void Digest::take(const trace::Stall& stall) {
  if (is_complete(number(&trace::Stall::wait).has_value())) record(Series::stall, stall.wait);
}

void Digest::take(const trace::Frames& frames) {
  record(Series::frame_typical, frames.p50);
  record(Series::frame_slow, frames.p95);
  record(Series::frame_worst, frames.worst);
  if (frames.dropped) record(Series::frames_dropped, static_cast<double>(*frames.dropped));
}

void Digest::take(const trace::Probe& probe) {
  const bool has_time = probe.ms >= 0 || probe.first_ms >= 0 || probe.stat_ms >= 0;
  if (!probe.error && !is_complete(has_time)) return;
  const Read read{.times = split(probe),
                  .idle_s = given(probe.idle_s),
                  .kind = Read::Kind::probe,
                  .cache = cache_of(probe.cache),
                  .failed = probe.error.has_value()};
  if (!read.failed) {
    record(Series::probe_stat, probe.stat_ms);
    record(Series::probe_first, probe.first_ms);
    record(Series::probe_total, probe.ms);
  }
  keep(read.times.sum(), read);
}

void Digest::take(const trace::LoopLag& loop) {
  record(Series::lag_typical, number(&trace::LoopLag::lag_p50));
  record(Series::lag_high, number(&trace::LoopLag::lag_p99));
  record(Series::lag_worst, number(&trace::LoopLag::lag_max));
  record(Series::cpu, number(&trace::LoopLag::cpu));
  record(Series::rss, number(&trace::LoopLag::rss));
  record(Series::heap, number(&trace::LoopLag::heap));
  // A lag that is small beside a slow load explains none.
  const float worst = sane(std::max(loop.lag_max, loop.lag_p99));
  if (worst >= std::max(slow_ms_ / 3, 20.0F)) keep(0, Lag{.typical = sane(loop.lag_p50), .worst = worst});
}

void Digest::take(const trace::Scan& scan) {
  if (!is_complete(number(&trace::Scan::ms).has_value())) return;
  const bool foreign = scan.mode == "foreign";
  if (!scan.mode.empty())
    record(foreign ? Series::scan_foreign : scan.mode == "check" ? Series::scan_check : Series::scan_full, scan.ms);
  keep(sane(scan.ms), Scanning{foreign});
}

void Digest::take(const trace::Ahead& batch) {
  record(Series::ahead_first, batch.first_ms);
  record(Series::ahead_batch, number(&trace::Ahead::ms));
  add_to(Total::warmed_files, batch.done);
  add_to(Total::warmed_bytes, batch.bytes);
  add_to(Total::replaced, batch.replaced ? 1 : 0);
  const bool has_time = batch.first_ms >= 0 || (number(&trace::Ahead::ms) && line_->given(&trace::Ahead::done));
  if (!is_complete(has_time)) return;
  Read read{.idle_s = given(batch.idle_s), .kind = Read::Kind::batch};
  // A batch's whole time may include pauses for its reader, so it is used only for want of the first read's.
  if (batch.first_ms >= 0) {
    read.times[Phase::first_read] = sane(*batch.first_ms);
  } else if (batch.done > 0) {
    read.times[Phase::first_read] = sane(batch.ms) / static_cast<float>(batch.done);
    read.files = static_cast<std::uint8_t>(std::min<std::int64_t>(batch.done, 255));
  }
  if (batch.done <= 0 && read.times.sum() == 0) read.cache = Cache::warm;
  keep(read.times.sum(), read);
  moments.back().start = line_->t - static_cast<std::int64_t>(sane(batch.ms));
}

void Digest::take(const trace::Scraper& call) {
  if (!is_complete(number(&trace::Scraper::ms).has_value())) return;
  figures.scrapers.add(route_of(call.endpoint), line_->t, sane(call.ms), call.error || call.status.value_or(0) >= 400);
}

void Digest::take(const trace::Switched& switched) {
  if (switched.on) keep(0, TraceStarted{});
}

void Digest::take(const trace::Seen& seen) {
  if (!is_complete(line_->given(&trace::Seen::warmed).has_value())) return;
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
