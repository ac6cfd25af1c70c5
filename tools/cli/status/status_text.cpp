#include "tools/cli/status/status_text.h"

#include <fmt/chrono.h>
#include <fmt/core.h>

#include <span>
#include <utility>
#include <vector>

#include "base/escape.h"
#include "base/numbers.h"
#include "base/text.h"
#include "readahead/naming/file_names.h"
#include "tools/terminal/layout.h"

namespace pagewarm::cli {
namespace {

using terminal::Style;
using Lines = std::vector<std::string>;

std::string span_of(double seconds) { return human_duration(from_seconds(seconds)); }

std::string hidden_line(std::uint64_t count, std::string_view what) {
  return counted(count, what) + " that only other users can see";
}

Lines library_lines(const api::Status& status, const Style& style) {
  Lines lines;
  for (const api::RootStatus& root : status.roots) {
    std::string state = counted(root.series, "series", "series") + ", " + counted(root.chapters, "chapter");
    if (root.state == "scanning") {
      state += style.warning(" so far, scanning");
    } else if (root.state != "ready") {
      state = style.bad(printable(root.state));
    }
    lines.push_back(fmt::format("{}: {}", printable(root.folder), state));
    if (root.problem) lines.push_back(style.bad(printable(*root.problem)));
  }
  return lines;
}

Lines storage_lines(const api::Status& status, const Style& style) {
  Lines lines;
  for (const api::MountStatus& mount : status.storage) {
    std::string line = fmt::format("{} ({}): ", printable(mount.point), printable(mount.type));
    line += mount.health == "ok" ? style.good("ok")
                                 : style.bad(fmt::format("not answering, {} stuck", counted(mount.stuck, "call")));
    if (mount.queued > 0) line += fmt::format(", {} waiting", mount.queued);
    if (mount.refused > 0) line += style.warning(fmt::format(", {} refused", mount.refused));
    lines.push_back(std::move(line));
    if (mount.advice) lines.push_back(style.warning(printable(*mount.advice)));
  }
  return lines;
}

Lines read_ahead_lines(const api::ReadAheadStatus& ahead, const Style& style) {
  if (!ahead.on) return {style.warning("off")};
  const std::string hits = ahead.hit_rate ? fmt::format("{:.0f}% of {} warm in time", *ahead.hit_rate * 100,
                                                        counted(ahead.hits + ahead.misses, "page"))
                                          : "on; no page has needed it yet";
  Lines lines{hits, fmt::format("{} warmed, {} of it in vain; {} unread, of a budget of {}",
                                human_bytes(ahead.warmed_bytes), human_bytes(ahead.wasted_bytes),
                                human_bytes(ahead.unread_bytes), human_bytes(ahead.budget_bytes))};
  if (ahead.in_flight + ahead.queue > 0) {
    lines.push_back(fmt::format("{} under way, {} queued", counted(ahead.in_flight, "read"), ahead.queue));
  }
  return lines;
}

Lines reader_lines(const api::Status& status, const Style& style) {
  Lines lines;
  for (const api::ReaderStatus& reader : status.readers) {
    const std::string spot = reader.percent ? fmt::format("{}% in", *reader.percent)
                                            : fmt::format("page {} of {}", reader.page, reader.pages);
    const std::string place = reader.pages > 1 ? fmt::format("{}{}, ", reader.exact ? "" : "about ", spot) : "";
    const std::string_view who = reader.source == "watch" ? "a neighbour's, " : "";
    lines.push_back(fmt::format("{}: {}{} warm ahead {}", printable(reader.chapter), place,
                                human_bytes(reader.lead_bytes),
                                style.dim(fmt::format("({}{} ago)", who, span_of(reader.idle_s)))));
  }
  if (status.hidden_readers > 0) lines.push_back(hidden_line(status.hidden_readers, "reader"));
  return lines.empty() ? Lines{"none"} : lines;
}

Lines total_lines(const api::Totals& totals) {
  Lines lines;
  if (totals.starts > 0) {
    lines.push_back(fmt::format("{} on sleeping disks, of which {} waited for them", counted(totals.starts, "start"),
                                count_text(totals.starts_waited)));
  }
  if (totals.hits + totals.misses > 0) {
    lines.push_back(
        fmt::format("{} of {} ready in time", count_text(totals.hits), counted(totals.hits + totals.misses, "page")));
  }
  if (totals.wake_ups_caused > 0)
    lines.push_back("pagewarm itself woke the disks " + counted(totals.wake_ups_caused, "time"));
  if (lines.empty()) return {"no page has needed warming yet"};
  lines.front() += fmt::format(", since {:%Y-%m-%d}", fmt::localtime(static_cast<std::time_t>(totals.since / 1000)));
  return lines;
}

/// "Show/S01E02.mkv: about 12:03"
std::string spot_of(const api::PlaceStatus& place) {
  const std::string chapter = printable(place.chapter), about = place.exact ? "" : "about ";
  // The pages of a film or a PDF are only slices of its file.
  const bool is_sliced = naming::is_chapter_file_name(place.chapter) && !naming::is_archive_name(place.chapter);
  if (!is_sliced) return fmt::format("{}: {}page {}", chapter, about, place.page);
  if (place.seconds.value_or(0) == 0 && place.page == 1) return chapter + ": the start";
  if (place.seconds) return fmt::format("{}: {}{}", chapter, about, clock_time(*place.seconds));
  return place.percent ? fmt::format("{}: {}{}% in", chapter, about, *place.percent) : chapter;
}

/// "(read 2 min ago)", "(jellyfin: next up for Sam)"
std::string source_of(const api::PlaceStatus& place) {
  const std::string whose = place.viewer ? " for " + printable(*place.viewer) : "";
  if (place.source == "read" || place.source == "added" || place.source == "arrived" || place.source.empty()) {
    const std::string verb = place.source == "read" && place.reason == "next" ? "follows what was read" : place.source;
    return fmt::format("({} {} ago{})", verb, span_of(place.idle_s),
                       place.viewer && place.source == "read" ? " by " + printable(*place.viewer) : whose);
  }
  const std::string_view list = place.reason == "resume" ? "to resume"
                                : place.reason == "next" ? "next up"
                                                         : "just added";
  return fmt::format("({}: {}{})", printable(place.source), list, whose);
}

Lines deck_lines(const api::Status& status, const Style& style, std::size_t most) {
  Lines lines;
  for (const api::PlaceStatus& place : std::span(status.deck).first(std::min(most, status.deck.size()))) {
    const std::string held = place.held == 0 ? "not held"
                             : place.held < place.bytes
                                 ? fmt::format("{} of {} held", human_bytes(place.held), human_bytes(place.bytes))
                                 : human_bytes(place.held) + " held";
    lines.push_back(fmt::format("{}, {} {}", spot_of(place), held, style.dim(source_of(place))));
    if (place.problem) lines.push_back(style.warning("  " + printable(*place.problem)));
  }
  if (status.deck.size() > most)
    lines.push_back(fmt::format("and {} more: pagewarm deck lists them", status.deck.size() - most));
  if (status.hidden_places > 0) lines.push_back(hidden_line(status.hidden_places, "place"));
  if (status.read_ahead.deck_problem) lines.push_back(style.bad(printable(*status.read_ahead.deck_problem)));
  return lines;
}

Lines neighbour_lines(const api::WatchStatus& watch, const Style& style) {
  Lines lines;
  if (!watch.on) {
    lines = {"not watched for"};
  } else if (!watch.last_seen) {
    lines = {style.warning("no other program has been seen reading the library since the start"),
             "if one should have been, pagewarm doctor --wait finds out why"};
  } else {
    lines = {fmt::format("{} seen, last {} ({} ago)", counted(watch.seen, "read"), printable(*watch.last_seen),
                         span_of(watch.last_seen_s.value_or(0)))};
  }
  if (watch.sweeps > 0) lines.push_back(counted(watch.sweeps, "scan or backup", "scans or backups") + " left alone");
  if (watch.problem) lines.push_back(style.warning(printable(*watch.problem)));
  return lines;
}

Lines server_lines(const api::Status& status, const Style& style) {
  Lines lines;
  for (const api::ServerStatus& server : status.servers) {
    const std::string state =
        server.asked_s ? fmt::format("{} for {} {}", counted(server.places, "title"), counted(server.users, "user"),
                                     style.dim(fmt::format("(answered {} ago)", span_of(*server.asked_s))))
                       : "no answer yet";
    lines.push_back(fmt::format("{} at {}: {}", printable(server.kind), printable(server.url), state));
    if (server.problem) lines.push_back(style.bad(printable(*server.problem)));
    if (server.unmapped > 0) lines.push_back(style.warning(printable(api::unmapped_text(server))));
  }
  return lines;
}

Lines trace_lines(const api::TraceStatus& trace, const Style& style) {
  if (!trace.on) return {"off"};
  std::string line = fmt::format("on{}, {} in {}", trace.forced ? " (PERF_TRACE)" : "", counted(trace.lines, "line"),
                                 printable(trace.folder));
  if (trace.dropped > 0) line += style.warning(fmt::format(", {} dropped", trace.dropped));
  return {line};
}

}  // namespace

std::string status_text(const api::Status& status, const Style& style) {
  terminal::Table table;
  const auto add = [&](std::string_view topic, const Lines& lines) {
    for (const std::string& line : lines) table.add({style.bold(std::exchange(topic, "")), line});
  };
  add("So far", total_lines(status.totals));
  add("Daemon", {fmt::format("pagewarmd {}, up {}{}", printable(status.version), span_of(status.uptime_s),
                             status.ready ? "" : style.warning(", not ready"))});
  add("Library", library_lines(status, style));
  add("Storage", storage_lines(status, style));
  add("Servers", server_lines(status, style));
  add("Read-ahead", read_ahead_lines(status.read_ahead, style));
  add("Readers", reader_lines(status, style));
  add("On deck", deck_lines(status, style, 8));
  add("Neighbours", neighbour_lines(status.watch, style));
  add("Trace", trace_lines(status.trace, style));
  return table.text();
}

std::string deck_text(const api::Status& status, const Style& style) {
  const api::ReadAheadStatus& ahead = status.read_ahead;
  const bool is_empty = status.deck.empty() && status.hidden_places + ahead.deck_left_out == 0;
  if (is_empty && ahead.deck_budget_bytes == 0) return "The deck is off.\n";
  std::string text;
  for (const std::string& line : deck_lines(status, style, SIZE_MAX)) text += line + '\n';
  if (is_empty) return "Nothing is on deck. A place is kept wherever someone stops.\n" + text;
  text += fmt::format("{} held, of {} at most.\n", human_bytes(ahead.deck_held_bytes),
                      human_bytes(ahead.deck_budget_bytes));
  if (ahead.deck_left_out == 0) return text;

  text += fmt::format("\n{} did not fit:\n", counted(ahead.deck_left_out, "place"));
  for (const api::PlaceStatus& place : status.left_out)
    text += fmt::format("{} {}\n", spot_of(place), style.dim(source_of(place)));
  if (ahead.deck_left_out > status.left_out.size())
    text += fmt::format("and {} more\n", ahead.deck_left_out - status.left_out.size());
  if (api::lacks_descriptors(ahead)) {
    text += fmt::format("The daemon may open only {} descriptors: pagewarm doctor says how to raise that.\n",
                        count_text(ahead.descriptor_limit));
  }
  if (ahead.deck_wanted_bytes > ahead.deck_budget_bytes)
    text += fmt::format("About {} would hold them all: see --deck-mb.\n", human_bytes(ahead.deck_wanted_bytes));
  return text;
}

}  // namespace pagewarm::cli
