#include "trace/verdict/aggregator.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <functional>
#include <optional>
#include <string>

#include "base/escape.h"
#include "base/text.h"
#include "trace/address.h"
#include "trace/verdict/idle_tracker.h"

namespace pagewarm::verdict {
namespace {

using trace::without_query;

constexpr std::size_t max_route_bytes = 200;

/// Routes that end in a path of the library.
constexpr std::array<std::string_view, 4> library_routes{"/files/", "/api/list/", "/api/progress/", "/api/saved/"};

bool is_decimal(char c) { return c >= '0' && c <= '9'; }

/// A number, or a long word with a digit in it: UUIDs, hashes and the like. "v1" and "oauth2" are names.
bool is_id(std::string_view word) {
  if (word.empty()) return false;
  return std::ranges::all_of(word, is_decimal) || (word.size() >= 8 && std::ranges::any_of(word, is_decimal));
}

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

Failure failure_of(std::int64_t status) {
  if (status >= 500 || status == 422) return Failure::error;
  return status >= 400 ? Failure::refused : Failure::none;
}

float given(const std::optional<double>& value) { return value >= 0 ? clamp_ms(*value) : -1; }

}  // namespace

PathHash hash_of_path(std::string_view path) {
  if (path.starts_with("http")) path.remove_prefix(std::min(path.find('/', sizeof "https:/"), path.size()));
  if (path.find('%') != std::string_view::npos) {
    // Twice, because the server's path is decoded already, and may still look encoded.
    const std::string once = url_decoded(path).value_or(std::string(path));
    return static_cast<PathHash>(std::hash<std::string_view>{}(without_query(url_decoded(once).value_or(once))));
  }
  return static_cast<PathHash>(std::hash<std::string_view>{}(without_query(path)));
}

std::string route_of(std::string_view path) {
  for (const std::string_view route : library_routes) {
    if (path.starts_with(route)) return std::string(route) + "*";
  }
  std::string route;
  for (const std::string_view segment : split(without_query(path).substr(0, 4 * max_route_bytes), '/')) {
    const std::string_view stem = segment.substr(0, segment.find('.'));
    if (is_id(stem)) route += ":id";
    route += is_id(stem) ? segment.substr(stem.size()) : segment;
    route += '/';
  }
  route.resize(std::min(route.size() - 1, max_route_bytes));
  return route;
}

ServerTimes phase_times(const trace::Probe& probe) {
  ServerTimes times;
  const float lookup = times[Phase::stat] = clamp_ms(probe.stat_ms.value_or(0));
  const float reading = probe.ms ? clamp_ms(*probe.ms - lookup) : clamp_ms(probe.first_ms.value_or(0));
  times[Phase::first_read] = std::min(clamp_ms(probe.first_ms.value_or(reading)), reading);
  times[Phase::read_rest] = reading - times[Phase::first_read];
  return times;
}

void Aggregator::add(const trace::Line& line, OriginId origin) {
  line_ = &line;
  origin_ = origin;
  ++figures.lines_in_period;
  figures.first_t = std::min(figures.first_t, line_->t);
  figures.last_t = std::max(figures.last_t, line_->t);
  std::visit([this](const auto& event) { take(event); }, line.event);
}

void Aggregator::observe(Series series, const std::optional<double>& value) {
  if (value >= 0) figures[series].add(line_->t, clamp_ms(*value));
}

bool Aggregator::is_complete(bool has_main_field) {
  if (!has_main_field) ++figures[Total::incomplete_lines];
  return has_main_field;
}

void Aggregator::observe_cache(bool cached) {
  ++figures[cached ? Total::cached : Total::uncached];
  observe(Series::cached, cached ? 100 : 0);
}

void Aggregator::add_to(Total total, std::int64_t amount) { figures[total] += std::max<std::int64_t>(amount, 0); }

void Aggregator::take(const trace::Request& line) {
  if (!is_complete(number(&trace::Request::ms).has_value())) return;
  const trace::Request request = trace::as_waited_for(line);
  const trace::PhaseTimes phases = trace::phase_times(request);
  const Read read{.times = {phases.ms},
                  .path = hash_of_path(request.path),
                  .idle_s = given(request.idle_s),
                  .cache = cache_of(request.cache),
                  .failure = failure_of(request.status)};
  if (trace::is_page(request)) {
    take_page(request, phases, read);
  } else {
    take_call(request, read);
  }
  if (request.access) return;
  std::string route = line_->source.empty() ? "" : std::string(line_->source.substr(0, 32)) + " ";
  if (!request.method.empty()) route.append(request.method.substr(0, 16)).append(" ");
  figures.routes.add(route + route_of(request.path), line_->t, clamp_ms(request.ms), read.failure == Failure::error);
}

void Aggregator::take_page(const trace::Request& request, const trace::PhaseTimes& phases, Read read) {
  if (trace::failed_quickly(request, slow_ms_)) {
    if (request.status != 499) keep(clamp_ms(request.ms), read);
    return;
  }
  static_assert(static_cast<std::size_t>(Series::upstream) + 1 == trace::phase_names.size());
  for (std::size_t phase = 0; phase < phases.ms.size(); ++phase) {
    if (phases.finished[phase]) observe(static_cast<Series>(phase), phases.ms[phase]);
  }
  observe(Series::server_total, request.ms);
  if (read.cache != Cache::unknown) observe_cache(read.cache == Cache::warm);
  // A page looks cached if read-ahead asked for it a moment sooner, though it waits for the storage just the same.
  if (read.cache == Cache::warm && request.disk >= slow_ms_) read.cache = Cache::cold;
  figures.slow_paths.offer(clamp_ms(request.ms), read.path, request.path);
  keep(clamp_ms(request.ms), read);
}

void Aggregator::take_call(const trace::Request& request, Read read) {
  const float ms = clamp_ms(request.ms);
  if (stays_open(request) || (!request.upstream && ms < min_spin_up_ms)) return;
  read.kind = request.upstream ? Read::Kind::proxied_call : Read::Kind::call;
  if (request.upstream) figures.slow_paths.offer(ms, read.path, request.path);
  keep(ms, read);
}

// Flattened, so that each field's place is a constant: half of a trace may be these lines.
[[gnu::flatten]] void Aggregator::take(const trace::Resource& resource) {
  if (resource.cached) {
    ++figures[Total::cached_images];
    return;
  }
  using R = trace::Resource;
  const auto queue = number(&R::queue), ttfb = number(&R::ttfb), download = number(&R::download);
  const float parts = clamp_ms(resource.queue) + clamp_ms(resource.dns) + clamp_ms(resource.connect) +
                      clamp_ms(resource.ttfb) + clamp_ms(resource.download);
  const auto total = resource.total > 0 ? resource.total
                     : ttfb && download ? std::optional<double>(parts)
                                        : std::nullopt;
  if (!is_complete(total.has_value())) return;
  observe(Series::queue, queue);
  observe(Series::dns, number(&R::dns));
  observe(Series::connect, number(&R::connect));
  observe(Series::ttfb, ttfb);
  observe(Series::download, download);
  observe(Series::browser_total, total);
  // What no part accounts for is put down to the network, which is wrong if it may have been the browser's queue.
  const BrowserTiming timing{.path = hash_of_path(resource.path),
                             .queue = clamp_ms(resource.queue),
                             .connect = clamp_ms(resource.dns) + clamp_ms(resource.connect),
                             .ttfb = clamp_ms(resource.ttfb),
                             .total = queue ? clamp_ms(*total) : parts,
                             .server = given(resource.server)};
  figures.slow_paths.offer(timing.total, timing.path, resource.path);
  keep(0, timing);
  records.back().start += BrowserTiming::delay_ms;
}

void Aggregator::take(const trace::View& view) {
  if (!is_complete(number(&trace::View::wait).has_value())) return;
  observe(Series::turn, view.wait);
  if (line_->given(&trace::View::preloaded)) {
    observe(view.preloaded ? Series::turn_preloaded : Series::turn_not_preloaded, view.wait);
  }
}

void Aggregator::take(const trace::Stall& stall) {
  if (is_complete(number(&trace::Stall::wait).has_value())) observe(Series::stall, stall.wait);
}

void Aggregator::take(const trace::Frames& frames) {
  observe(Series::frame_typical, frames.p50);
  observe(Series::frame_slow, frames.p95);
  observe(Series::frame_worst, frames.worst);
  if (frames.dropped) observe(Series::frames_dropped, static_cast<double>(*frames.dropped));
}

void Aggregator::take(const trace::Probe& probe) {
  const bool has_time = probe.ms >= 0 || probe.first_ms >= 0 || probe.stat_ms >= 0;
  if (!probe.error && !is_complete(has_time)) return;
  const Read read{.times = phase_times(probe),
                  .idle_s = given(probe.idle_s),
                  .kind = Read::Kind::probe,
                  .cache = cache_of(probe.cache),
                  .failure = probe.error ? Failure::error : Failure::none};
  if (!probe.error) {
    observe(Series::probe_stat, probe.stat_ms);
    observe(Series::probe_first, probe.first_ms);
    observe(Series::probe_total, probe.ms);
  }
  keep(read.times.sum(), read);
}

void Aggregator::take(const trace::LoopLag& loop) {
  observe(Series::lag_typical, number(&trace::LoopLag::lag_p50));
  observe(Series::lag_high, number(&trace::LoopLag::lag_p99));
  observe(Series::lag_worst, number(&trace::LoopLag::lag_max));
  observe(Series::cpu, number(&trace::LoopLag::cpu));
  observe(Series::rss, number(&trace::LoopLag::rss));
  observe(Series::heap, number(&trace::LoopLag::heap));
  // A lag that is small beside a slow load explains none.
  const float worst = clamp_ms(std::max(loop.lag_max, loop.lag_p99));
  if (worst >= std::max(slow_ms_ / 3, 20.0F)) keep(0, Lag{.typical = clamp_ms(loop.lag_p50), .worst = worst});
}

void Aggregator::take(const trace::Scan& scan) {
  if (!is_complete(number(&trace::Scan::ms).has_value())) return;
  const bool foreign = scan.mode == "foreign";
  if (!scan.mode.empty())
    observe(foreign ? Series::scan_foreign : scan.mode == "check" ? Series::scan_check : Series::scan_full, scan.ms);
  keep(clamp_ms(scan.ms), Scanning{foreign});
}

void Aggregator::take(const trace::Ahead& batch) {
  observe(Series::ahead_first, batch.first_ms);
  observe(Series::ahead_lookup, batch.lookup_ms);
  observe(Series::ahead_batch, number(&trace::Ahead::ms));
  add_to(Total::warmed_files, batch.done);
  add_to(Total::warmed_bytes, batch.bytes);
  add_to(Total::replaced, batch.replaced ? 1 : 0);
  const bool has_time = batch.first_ms >= 0 || (number(&trace::Ahead::ms) && line_->given(&trace::Ahead::done));
  if (!is_complete(has_time)) return;
  Read read{.path = hash_of_path(batch.tag), .idle_s = given(batch.idle_s), .kind = Read::Kind::batch};
  // A batch's whole time may include pauses for its reader, so it is used only for want of the first read's.
  if (batch.first_ms >= 0) {
    // An archive is open before its first read, and the kernel may still remember a page's lookup. Only then does the
    // longest one stand in, since a single hiccup is enough to make that long.
    const auto open_ms = batch.open_ms >= 1 ? batch.open_ms : std::max(batch.open_ms, batch.lookup_ms);
    read.times[Phase::open] = clamp_ms(open_ms.value_or(0));
    read.times[Phase::first_read] = clamp_ms(*batch.first_ms - batch.open_ms.value_or(0));
  } else if (batch.done > 0) {
    read.times[Phase::first_read] = clamp_ms(batch.ms) / static_cast<float>(batch.done);
    read.files = static_cast<std::uint8_t>(std::min<std::int64_t>(batch.done, 255));
  }
  if (batch.done <= 0 && read.times.sum() == 0) read.cache = Cache::warm;
  if (batch.done <= 0 && batch.failed > 0) read.failure = Failure::error;
  if (read.times.sum() >= min_spin_up_ms) figures.slow_paths.offer(read.times.sum(), read.path, batch.tag);
  keep(read.times.sum(), read);
  records.back().start = line_->t - static_cast<std::int64_t>(clamp_ms(batch.ms));
  if (batch.done > 0) keep(0, Pace{std::max(read.times.sum(), clamp_ms(batch.ms) / static_cast<float>(batch.done))});
}

void Aggregator::take(const trace::Scraper& call) {
  if (!is_complete(number(&trace::Scraper::ms).has_value())) return;
  figures.scrapers.add(route_of(call.endpoint), line_->t, clamp_ms(call.ms),
                       call.error || call.status.value_or(0) >= 400);
}

void Aggregator::take(const trace::Switched& switched) {
  if (switched.on) keep(0, TraceStarted{});
}

void Aggregator::take(const trace::Seen& seen) {
  if (!is_complete(line_->given(&trace::Seen::warmed).has_value())) return;
  observe_cache(seen.warmed);
  add_to(Total::warmed_opens, seen.warmed ? 1 : 0);
  const float first_ms = clamp_ms(seen.first_ms.value_or(0)), ms = std::max(first_ms, clamp_ms(seen.ms.value_or(0)));
  const bool is_timed = seen.first_ms >= 0 || seen.ms >= 0;
  keep(0, Opened{.warmed = seen.warmed, .archive = trace::names_a_whole_chapter(seen.path), .timed = is_timed});
  records.back().start -= static_cast<std::int64_t>(ms);
  if (seen.warmed || !is_timed) return;
  // That program is the first to read after an idle period, so only its wait can show disks waking.
  Read read{.path = hash_of_path(seen.path), .idle_s = given(seen.idle_s), .kind = Read::Kind::neighbour};
  read.times[Phase::first_read] = first_ms;
  read.times[Phase::read_rest] = ms - first_ms;
  observe(Series::neighbour_first, seen.first_ms);
  observe(Series::neighbour_total, seen.ms);
  if (ms >= min_spin_up_ms) figures.slow_paths.offer(ms, read.path, seen.path);
  keep(ms, read);
}

void Aggregator::take(const trace::PageUsed& page) {
  if (!is_complete(line_->given(&trace::PageUsed::hit).has_value())) return;
  ++figures[page.hit ? Total::hits : Total::misses];
  observe(Series::page_hit, page.hit ? 100 : 0);
}

void Aggregator::take(const trace::Deck& deck) {
  if (deck.action != "hid" || !is_complete(deck.ms >= 0)) return;
  const float ms = clamp_ms(*deck.ms);
  ++figures[Total::hidden_wake_ups];
  add_to(Total::saved_ms, std::llround(ms));
  figures.slow_paths.offer(ms, hash_of_path(deck.chapter), deck.chapter);
  keep(ms, HiddenWakeUp{hash_of_path(deck.chapter)});
}

void Aggregator::take(const trace::MountState& mount) {
  figures.note(printable(mount.point), {line_->t, mount.stuck, printable(mount.advice.value_or(""))});
}

void Aggregator::take(const trace::Omitted& omitted) {
  const auto count = [](std::int64_t given) {
    return static_cast<std::uint32_t>(std::clamp<std::int64_t>(given, 0, 1 << 30));
  };
  add_to(Total::hits, count(omitted.hits));
  add_to(Total::misses, count(omitted.misses));
  add_to(Total::omitted_loads, count(omitted.loads));
  keep(0, Omitted{count(omitted.loads), count(omitted.reads), count(omitted.batches)});
}

void Aggregator::take(const trace::Waste& waste) { add_to(Total::wasted_bytes, waste.bytes); }

void Aggregator::take(const trace::Drop& drop) { add_to(Total::dropped_lines, drop.lines); }

}  // namespace pagewarm::verdict
