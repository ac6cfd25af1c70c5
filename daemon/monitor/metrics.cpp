#include "daemon/monitor/metrics.h"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <functional>
#include <utility>

#include "base/version.h"

namespace pagewarm::monitor {
namespace {

class Exposition {
 public:
  /// Starts a family, which the values that follow belong to.
  void family(std::string_view name, std::string_view type, std::string_view help) {
    name_ = name;
    text_ += fmt::format("# HELP {0} {2}\n# TYPE {0} {1}\n", name, type, help);
  }

  void value(auto number, std::string_view labels = {}, std::string_view suffix = {}) {
    text_ += fmt::format("{}{}{} {}\n", name_, suffix, labels.empty() ? "" : fmt::format("{{{}}}", labels), +number);
  }

  void buckets(const Buckets& buckets, const std::string& label = {}) {
    const std::string before = label.empty() ? "" : label + ",";
    std::uint64_t count = 0;
    for (std::size_t bucket = 0; bucket < Buckets::bounds.size(); ++bucket) {
      count += buckets.counts[bucket];
      value(count, fmt::format("{}le=\"{:g}\"", before, to_seconds(Buckets::bounds[bucket])), "_bucket");
    }
    count += buckets.counts.back();
    value(count, before + "le=\"+Inf\"", "_bucket");
    value(buckets.seconds, label, "_sum");
    value(count, label, "_count");
  }

  void counter(std::string_view name, auto number, std::string_view help) {
    family(name, "counter", help);
    value(number);
  }

  void gauge(std::string_view name, auto number, std::string_view help) {
    family(name, "gauge", help);
    value(number);
  }

  [[nodiscard]] const std::string& text() const { return text_; }

 private:
  std::string text_;
  std::string_view name_;
};

void expose_requests(Exposition& out, const Counters& requests) {
  out.family("pagewarm_page_seconds", "histogram", "Page loads, from arrival to the last byte.");
  out.buckets(requests.pages);
  out.family("pagewarm_page_phase_seconds", "histogram", "Each phase of a page load by itself.");
  for (std::size_t phase = 0; phase < trace::phase_names.size(); ++phase) {
    out.buckets(requests.phases[phase], fmt::format("phase=\"{}\"", trace::phase_names[phase].text()));
  }
  out.family("pagewarm_pages_total", "counter", "Files served, by whether the page cache held them.");
  out.value(requests.by_cache.warm, "cache=\"warm\"");
  out.value(requests.by_cache.cold, "cache=\"cold\"");
  out.value(requests.by_cache.unknown, "cache=\"unknown\"");
  out.family("pagewarm_requests_total", "counter", "Requests, by class of status.");
  for (std::size_t index = 0; index < requests.by_status_class.size(); ++index) {
    out.value(requests.by_status_class[index], fmt::format("status=\"{}xx\"", index + 1));
  }
  out.counter("pagewarm_aborted_requests_total", requests.aborted, "Replies that were cut short.");
  out.counter("pagewarm_sent_bytes_total", requests.bytes, "Body bytes sent.");
}

void expose_read_ahead(Exposition& out, const api::Status& status) {
  const api::ReadAheadStatus& ahead = status.read_ahead;
  out.gauge("pagewarm_readers", status.readers.size(), "Readers being followed.");
  out.counter("pagewarm_hits_total", ahead.hits, "Pages that read-ahead brought in, and that came without a wait.");
  out.counter("pagewarm_misses_total", ahead.misses, "Pages that their reader had to get from the storage.");
  out.counter("pagewarm_warmed_bytes_total", ahead.warmed_bytes, "Bytes read ahead.");
  out.counter("pagewarm_wasted_bytes_total", ahead.wasted_bytes, "Bytes read ahead and never read.");
  out.gauge("pagewarm_unread_bytes", ahead.unread_bytes, "Bytes read ahead and not read yet.");
  out.gauge("pagewarm_budget_bytes", ahead.budget_bytes, "The most that may be unread.");
  out.gauge("pagewarm_queue_depth", ahead.queue, "Pages waiting to be warmed.");
  out.gauge("pagewarm_reads_in_flight", ahead.in_flight, "Pages being warmed.");
  out.gauge("pagewarm_read_width", ahead.width, "How many may be warmed at once.");
  out.gauge("pagewarm_deck_places", status.deck.size(), "Places on deck.");
  out.gauge("pagewarm_deck_left_out", status.read_ahead.deck_left_out, "Places for which there is no room.");
  out.gauge("pagewarm_deck_bytes", status.read_ahead.deck_wanted_bytes, "Bytes that holding them all takes.");
  out.gauge("pagewarm_deck_held_bytes", status.read_ahead.deck_held_bytes, "Of those, bytes held in memory.");
  out.counter("pagewarm_starts_total", status.totals.starts, "Sittings begun on sleeping disks, across restarts.");
  out.counter("pagewarm_starts_waited_total", status.totals.starts_waited, "Of those, the ones that waited.");
  out.counter("pagewarm_wake_ups_hidden_total", status.totals.wake_ups_hidden,
              "Starts that ran from the deck while the disks woke, across restarts.");
  out.counter("pagewarm_saved_seconds_total", status.totals.saved_ms / 1000,
              "The time that hidden wake-ups took, across restarts.");
  out.counter("pagewarm_wake_ups_caused_total", status.totals.wake_ups_caused,
              "Wake-ups that no reader had asked for yet, across restarts.");
  out.gauge(
      "pagewarm_mounts_not_helped",
      std::ranges::count_if(status.storage, [](const api::MountStatus& mount) { return mount.advice.has_value(); }),
      "Mounts where read-ahead is off, since it did not help.");
  out.counter("pagewarm_seen_total", status.watch.seen, "Pages and archives that other programs began reading.");
}

void expose_storage(Exposition& out, const api::Status& status, const Counters& counters) {
  api::MountStatus all;
  for (const api::MountStatus& mount : status.storage) {
    all.running += mount.running;
    all.queued += mount.queued;
    all.stuck += mount.stuck;
    all.refused += mount.refused;
  }
  out.gauge("pagewarm_busy_workers", all.running, "Workers that are waiting for the storage.");
  out.gauge("pagewarm_stuck_workers", all.stuck, "Workers that have waited for over ten seconds.");
  out.gauge("pagewarm_queued_jobs", all.queued, "Jobs waiting for a worker.");
  out.counter("pagewarm_refused_jobs_total", all.refused, "Jobs that found a worker queue full.");
  out.gauge("pagewarm_roots_in_trouble",
            std::ranges::count_if(status.roots, [](const api::RootStatus& root) { return root.problem.has_value(); }),
            "Library roots that are missing, empty or failing.");
  out.counter("pagewarm_read_calls_total", status.read_calls, "The daemon's reads of the library.");
  out.counter("pagewarm_read_bytes_total", status.read_bytes, "Bytes in those reads.");
  out.family("pagewarm_probe_seconds", "histogram", "Cold reads of a random page, made while the trace is on.");
  out.buckets(counters.probes);
  out.counter("pagewarm_probe_errors_total", counters.probe_errors, "Probes that failed or had no answer.");
}

void expose_servers(Exposition& out, const std::vector<api::ServerStatus>& servers) {
  const auto gauge = [&](std::string_view name, std::string_view help, auto figure) {
    out.family(name, "gauge", help);
    for (const auto& server : servers) out.value(std::invoke(figure, server), fmt::format("kind=\"{}\"", server.kind));
  };
  if (servers.empty()) return;
  gauge("pagewarm_server_up", "1 while a media server answers all that it is asked.",
        [](const api::ServerStatus& server) { return server.asked_s && !server.problem; });
  gauge("pagewarm_server_users", "Users whose lists are asked for.", &api::ServerStatus::users);
  gauge("pagewarm_server_places", "Titles on those lists, found in the library.", &api::ServerStatus::places);
  gauge("pagewarm_server_unmapped", "Files on those lists that were not found.", &api::ServerStatus::unmapped);
}

void expose_daemon(Exposition& out, const Readings& readings, const profiler::ProcessFigures& process) {
  const api::Status& status = readings.status;
  out.family("pagewarm_build_info", "gauge", "Always 1; the label is the release.");
  out.value(1, fmt::format("version=\"{}\"", version()));
  out.gauge("pagewarm_ready", status.ready, "1 once the index and the watches are ready.");
  out.gauge("pagewarm_uptime_seconds", status.uptime_s, "Time since the daemon started.");
  out.gauge("pagewarm_connections", status.connections, "Open connections.");
  out.gauge("pagewarm_trace_on", status.trace.on, "1 while the trace is on.");
  out.counter("pagewarm_trace_lines_total", status.trace.lines, "Trace lines written.");
  out.counter("pagewarm_trace_dropped_lines_total", status.trace.dropped, "Trace lines not written.");
  out.counter("pagewarm_refused_events_total", readings.refused_events, "Sent events that were unusable or too many.");
  out.counter("process_cpu_seconds_total", to_seconds(profiler::cpu_time()), "CPU time used.");
  if (process.resident_bytes) out.gauge("process_resident_memory_bytes", *process.resident_bytes, "Resident memory.");
  if (process.heap_bytes) out.gauge("pagewarm_heap_bytes", *process.heap_bytes, "Heap in use.");
  if (process.threads) out.gauge("pagewarm_threads", *process.threads, "Threads.");
}

void count_request(Counters& counters, const trace::Request& request) {
  ++counters.by_status_class[std::clamp<std::int64_t>(request.status / 100, 1, 5) - 1];
  counters.aborted += request.aborted ? 1 : 0;
  counters.bytes += request.bytes;
  if (!trace::is_page(request) || trace::failed_quickly(request)) return;

  const trace::PhaseTimes times = trace::phase_times(request);
  for (std::size_t phase = 0; phase < times.ms.size(); ++phase) {
    if (times.began(phase)) counters.phases[phase].add(from_ms(times.ms[phase]));
  }
  counters.pages.add(from_ms(request.ms));
  auto& [warm, cold, unknown] = counters.by_cache;
  if (request.cache) ++(request.cache == "warm" ? warm : request.cache == "cold" ? cold : unknown);
}

}  // namespace

void Counters::take(const trace::Line& line) {
  if (!line.source.empty()) return;
  if (const auto* request = std::get_if<trace::Request>(&line.event)) {
    count_request(*this, trace::as_waited_for(*request));
  } else if (const auto* probe = std::get_if<trace::Probe>(&line.event)) {
    if (probe->ms) probes.add(from_ms(*probe->ms));
    if (probe->error) ++probe_errors;
  }
}

std::string metrics_text(const Readings& readings, const profiler::ProcessFigures& process) {
  Exposition out;
  expose_requests(out, readings.counters);
  expose_read_ahead(out, readings.status);
  expose_storage(out, readings.status, readings.counters);
  expose_servers(out, readings.status.servers);
  expose_daemon(out, readings, process);
  return out.text();
}

api::Capabilities find_capabilities(const api::Status& status, CacheCounts cache, bool probes_are_set,
                                    const KernelFiles& files) {
  api::Capabilities found{.available = {"phases", "cpu", "lag", "reads"}};
  const auto note = [&](const char* name, bool works, std::string otherwise) {
    if (works) {
      found.available.emplace_back(name);
    } else {
      found.unavailable.push_back({name, std::move(otherwise)});
    }
  };
  const auto note_figure = [&](const char* name, const Result<std::uint64_t>& figure) {
    note(name, figure.has_value(), figure ? "" : figure.error().message);
  };

  const profiler::ProcessFigures process = profiler::read_process(files.process_status);
  note_figure("rss", process.resident_bytes);
  note_figure("heap", process.heap_bytes);
  note_figure("threads", process.threads);
  note("signposts", ::access(files.uprobes.c_str(), F_OK) == 0,
       "this kernel shows no uprobe event source, which bpftrace needs (Linux 4.17, CONFIG_UPROBE_EVENTS)");
  note("residency", cache.warm + cache.cold > 0,
       cache.unknown == 0 ? "not known until a page has been served"
                          : "the kernel does not tell this user what is cached on the library's mount");
  note("hits", status.read_ahead.on, "read-ahead is off");
  note("neighbours", status.watch.on, "watching is off");
  note("probes", probes_are_set && status.trace.on,
       probes_are_set ? "the storage is probed only while the trace is on" : "--probe-seconds is 0");
  note("frames", status.trace.on, "browsers report only while the trace is on");
  return found;
}

}  // namespace pagewarm::monitor
