#include "tools/report/report.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cerrno>
#include <fstream>
#include <set>
#include <utility>

#include "base/escape.h"
#include "base/numbers.h"
#include "base/text.h"
#include "tools/report/times.h"

namespace pagewarm::report {
namespace {

/// Those that took most time in all, as estimated from their median and their tail.
constexpr std::size_t max_calls_listed = 20;

constexpr auto section_titles = std::to_array<std::pair<std::string_view, std::string_view>>({
    {"server", "Server phases"},
    {"browser", "Browser timings"},
    {"turns", "Page turns"},
    {"scrolling", "Scroll stalls and frames"},
    {"probe", "Storage probe"},
    {"loop", "Event loop"},
    {"scans", "Scans"},
    {"readAhead", "Read-ahead"},
    {"routes", "API routes"},
    {"scrapers", "Scraper calls"},
});

compare::Figure figure_of(std::string column, const trace::Estimate& estimate, bool evidence) {
  return {std::move(column), estimate.value, estimate.low, estimate.high, estimate.stretches, evidence};
}

Line line_of(const SeriesName& name, const Distribution& values) {
  Line line{.row = {std::string(name.scenario), std::string(name.phase), std::string(name.unit)},
            .count = values.count()};
  for (const auto& [column, fraction] : {std::pair{"p50", 0.5}, {"p95", 0.95}, {"p99", 0.99}, {"max", 1.0}}) {
    line.row.figures.push_back(figure_of(column, values.estimate_percentile(fraction), name.evidence && fraction < 1));
  }
  return line;
}

std::vector<Line> lines_of(std::string_view scenario, const Calls& calls) {
  std::vector<Line> lines;
  for (const auto& [name, group] : calls.groups()) {
    lines.push_back(line_of({scenario, name}, group.ms));
    lines.back().failed = group.failed;
  }
  std::ranges::sort(lines, {}, [](const Line& line) {
    const double typical_ms = line.row.figures[0].value + line.row.figures[1].value / 10;
    return std::pair(-typical_ms * static_cast<double>(line.count), std::string_view(line.row.phase));
  });
  lines.resize(std::min(lines.size(), max_calls_listed));
  return lines;
}

std::vector<Line> lines_of(std::string_view scenario, const Figures& figures) {
  if (scenario == "routes") return lines_of(scenario, figures.routes);
  if (scenario == "scrapers") return lines_of(scenario, figures.scrapers);
  std::vector<Line> lines;
  for (std::size_t i = 0; i < series_names.size(); ++i) {
    // A rate is a mean, and stands among the facts.
    if (series_names[i].scenario != scenario || static_cast<Series>(i) >= Series::cached) continue;
    if (figures.series[i].count() > 0) lines.push_back(line_of(series_names[i], figures.series[i]));
  }
  return lines;
}

std::vector<Fact> facts_of(std::string_view scenario, const Figures& figures, const Findings& found) {
  std::vector<Fact> facts;
  const auto add = [&](std::string_view in, std::string_view key, std::uint64_t value, std::string text) {
    if (in == scenario && value > 0) facts.push_back({key, static_cast<double>(value), std::move(text)});
  };
  const auto add_count = [&](std::string_view in, std::string_view key, std::uint64_t value, std::string_view what) {
    add(in, key, value, fmt::format("{} {}", count_text(value), what));
  };
  if (const auto rate = figures.hit_rate(); rate && scenario == "readAhead") {
    const bool is_estimate = rate->is_estimate;
    facts.push_back(
        {"hitRate", rate->share(), (is_estimate ? "hit rate at most " : "hit rate ") + percent_text(rate->share())});
    if (is_estimate) facts.push_back({"hitRateEstimated", 1, "going by what was in the cache"});
    add_count(scenario, "hits", rate->hits, is_estimate ? "warm" : "ready in time");
    add_count(scenario, "misses", rate->pages - rate->hits, is_estimate ? "cold" : "missed");
  }
  const std::uint64_t warmed = figures[Total::warmed_bytes], wasted = figures[Total::wasted_bytes];
  const std::size_t routes = figures.routes.groups().size(), scrapers = figures.scrapers.groups().size();
  add_count("server", "failed", found.failed_loads, "failed");
  add_count("server", "refused", found.refused_loads, "not found or refused");
  add_count("server", "omitted", figures[Total::omitted_loads], "more were quick, and are no longer kept");
  add_count("browser", "cached", figures[Total::cached_images], "more came from the browser's cache");
  add_count("probe", "failed", found.failed_probes, "failed");
  const std::uint64_t saved_ms = figures[Total::saved_ms];
  add("readAhead", "wakeUpsHidden", figures[Total::hidden_wake_ups],
      counted(figures[Total::hidden_wake_ups], "wake-up") + " hidden");
  add("readAhead", "savedMs", saved_ms, "which spared " + time_text(static_cast<double>(saved_ms)) + " of waiting");
  add_count("readAhead", "warmedFiles", figures[Total::warmed_files], "warmed");
  add("readAhead", "warmedBytes", warmed, human_bytes(warmed) + " read");
  add("readAhead", "wastedBytes", wasted, human_bytes(wasted) + " warmed in vain");
  add_count("readAhead", "replaced", figures[Total::replaced], "left early by their reader");
  add_count("routes", "notListed", routes - std::min(routes, max_calls_listed), "more that took less time");
  add_count("scrapers", "notListed", scrapers - std::min(scrapers, max_calls_listed), "more that took less time");
  return facts;
}

std::vector<PhaseTime> slow_time_of(const Tally& tally) {
  ByPhase<double> ms;
  for (const auto& costs : tally.costs) {
    for (const Phase phase : all_phases) ms[phase == Phase::cold_upstream ? Phase::upstream : phase] += costs[phase].ms;
  }
  std::vector<PhaseTime> times;
  for (const Phase phase : all_phases) {
    if (ms[phase] > ms.sum() / 200) times.push_back({name_of(phase), ms[phase], ms[phase] / ms.sum()});
  }
  return times;
}

compare::Measurements measurements_of(const Report& report) {
  std::set<std::string> machines, sources;
  for (const Origin& origin : report.analysis.origins) {
    machines.insert(valid_utf8(origin.machine));
    if (!origin.source.empty()) sources.insert(valid_utf8(origin.source));
  }
  compare::Measurements measurements{.tool = "perf-report"};
  measurements.meta["slowMs"] = fmt::format("{}", report.analysis.slow_ms);
  // A trace does not name its machine, and where a single one is kept says nothing.
  measurements.meta["machines"] = machines.size() == 1 ? "1" : fmt::format("{}", fmt::join(machines, ", "));
  if (!sources.empty()) measurements.meta["sources"] = fmt::format("{}", fmt::join(sources, ", "));
  for (const Section& section : report.sections) {
    for (const Line& line : section.lines) measurements.rows.push_back(line.row);
  }
  const auto rate = report.analysis.figures.hit_rate();
  const Series series = rate && rate->is_estimate ? Series::cached : Series::page_hit;
  if (const Distribution& hits = report.analysis.figures[series]; rate && hits.count() > 0) {
    const std::string name(series_names[static_cast<std::size_t>(series)].phase);
    measurements.rows.push_back({"readAhead", name, "%", {figure_of("mean", hits.estimate_mean(), true)}});
  }
  return measurements;
}

}  // namespace

Report report_on(Analysis analysis) {
  Report report{.analysis = std::move(analysis)};
  const Figures& figures = report.analysis.figures;
  Findings found;
  for (const Origin& origin : report.analysis.origins) found += origin.findings;
  report.verdict = verdict_on(report.analysis);
  report.slow_time = slow_time_of(report.verdict.from_samples ? Tally(found.loads) += found.samples : found.loads);
  for (const auto& [scenario, title] : section_titles) {
    Section section{scenario, title, lines_of(scenario, figures), facts_of(scenario, figures, found)};
    if (!section.lines.empty() || !section.facts.empty()) report.sections.push_back(std::move(section));
  }
  report.measurements = measurements_of(report);
  return report;
}

PhaseTime longest_phase(const Load& load) {
  const Phase phase = std::ranges::max(all_phases, {}, [&](Phase one) { return load.times[one]; });
  return {name_of(phase), load.times[phase], load.ms > 0 ? load.times[phase] / load.ms : 0};
}

std::string summary_text(const Verdict& verdict) {
  if (!verdict.over) return verdict.summary;
  const std::string from = clock_text(verdict.over->from), to = clock_text(verdict.over->to);
  return fmt::format("{} That is over: it happened {} {} UTC.", verdict.summary,
                     from == to ? "at" : "from " + from + " to", to);
}

std::string_view slow_time_title(const Report& report) {
  return report.verdict.from_samples ? "Where the slow reads' time went" : "Where the slow loads' time went";
}

std::string waited_text(const WakeUp& wake_up) { return time_text(wake_up.ms) + (wake_up.hidden ? ", hidden" : ""); }

std::string idle_text(const WakeUp& wake_up) {
  return wake_up.idle.seconds > 0 ? time_text(wake_up.idle.seconds * 1000.0) : "";
}

Result<> write_html(const std::string& path, const Report& report) {
  std::ofstream file(path, std::ios::binary);
  file << report_html(report);
  file.close();
  if (!file) return fail_errno(errno, "write " + printable(path));
  return {};
}

std::string coverage_text(const Analysis& analysis) {
  const auto& [read, skipped] = analysis.lines;
  const Figures& figures = analysis.figures;
  std::string text = counted(read, analysis.is_recent ? "event" : "line");
  if (skipped > 0) text += fmt::format(" ({} skipped)", count_text(skipped));
  if (const std::uint64_t unknown = figures[Total::unknown_lines]; unknown > 0) {
    text += fmt::format(", {} of kinds that this version does not know", count_text(unknown));
  }
  if (figures.lines_in_period != read) text += fmt::format(", {} in the period", count_text(figures.lines_in_period));
  if (figures.lines_in_period == 0) return text;
  return fmt::format("{}, {} to {} UTC", text, clock_text(figures.first_t), clock_text(figures.last_t));
}

}  // namespace pagewarm::report
