#include "daemon/monitor/metrics.h"

#include <fmt/core.h>

#include <algorithm>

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

void expose_requests(Exposition& out, const Requests::Totals& requests) {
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
  out.counter("pagewarm_hits_total", ahead.hits, "Pages that read-ahead reached before their reader.");
  out.counter("pagewarm_misses_total", ahead.misses, "Pages that their reader reached first.");
  out.counter("pagewarm_warmed_bytes_total", ahead.warmed_bytes, "Bytes read ahead.");
  out.counter("pagewarm_wasted_bytes_total", ahead.wasted_bytes, "Bytes read ahead and never read.");
  out.gauge("pagewarm_unread_bytes", ahead.unread_bytes, "Bytes read ahead and not read yet.");
  out.gauge("pagewarm_budget_bytes", ahead.budget_bytes, "The most that may be unread.");
  out.gauge("pagewarm_queue_depth", ahead.queue, "Pages waiting to be warmed.");
  out.gauge("pagewarm_reads_in_flight", ahead.in_flight, "Pages being warmed.");
  out.gauge("pagewarm_read_width", ahead.width, "How many may be warmed at once.");
  out.counter("pagewarm_seen_total", status.watch.seen, "Pages and archives that other programs began reading.");
}

void expose_storage(Exposition& out, const api::Status& status, const StorageProbe::Totals& probes) {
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
  out.buckets(probes.times);
  out.counter("pagewarm_probe_errors_total", probes.errors, "Probes that failed or had no answer.");
}

void expose_daemon(Exposition& out, const Readings& readings, const ProcessFigures& process) {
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
  out.counter("process_cpu_seconds_total", to_seconds(cpu_time()), "CPU time used.");
  if (process.resident_bytes) out.gauge("process_resident_memory_bytes", *process.resident_bytes, "Resident memory.");
  if (process.heap_bytes) out.gauge("pagewarm_heap_bytes", *process.heap_bytes, "Heap in use.");
  if (process.threads) out.gauge("pagewarm_threads", *process.threads, "Threads.");
}

}  // namespace

std::string metrics_text(const Readings& readings, const ProcessFigures& process) {
  Exposition out;
  expose_requests(out, readings.requests);
  expose_read_ahead(out, readings.status);
  expose_storage(out, readings.status, readings.probes);
  expose_daemon(out, readings, process);
  return out.text();
}

}  // namespace pagewarm::monitor
