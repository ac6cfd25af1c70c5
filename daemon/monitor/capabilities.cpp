#include "daemon/monitor/capabilities.h"

#include <unistd.h>

#include <utility>

#include "daemon/monitor/process.h"

namespace pagewarm::monitor {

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

  const ProcessFigures process = read_process(files.process_status);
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
