#include <fcntl.h>
#include <fmt/core.h>

#include <array>
#include <stdexcept>

#include "base/descriptor.h"
#include "base/escape.h"
#include "tests/race/books.h"
#include "tests/race/parts.h"
#include "tests/race/server.h"
#include "tests/race/wrk.h"

namespace pagewarm::race {
namespace {

enum Lane : std::size_t { threaded_lane, plain_lane, untraced_lane, traced_lane, lane_count };
constexpr std::array<const char*, lane_count> lane_names{"nginx, `aio threads`", "plain nginx", "pagewarmd",
                                                         "pagewarmd, traced"};

struct Rates {
  std::array<Samples, lane_count> lanes;
  Samples dropped_percent;
};

Server start_lane(std::size_t lane, const std::filesystem::path& library, const Settings& settings) {
  if (lane == threaded_lane || lane == plain_lane) return {Nginx{.threads = lane == threaded_lane}, library};
  return {Pagewarmd{{{"PERF_TRACE", lane == traced_lane ? "1" : "0"}}}, library, settings};
}

/// Returns their addresses on a server.
std::vector<std::string> write_pages(const std::filesystem::path& library, std::size_t page_kb) {
  const std::vector<Book> books =
      write_books(library, {.chapters = page_kb > 100 ? 32U : 400U, .pages = 32, .page_kb = page_kb});
  std::vector<std::string> targets;
  for (const auto& chapter : books.front()) {
    for (const std::string& page : chapter) {
      // Written out now, and not in the middle of a round.
      fdatasync(Descriptor(open((library / page).c_str(), O_RDONLY | O_CLOEXEC)).get());
      targets.push_back("/files/" + url_encoded(page));
    }
  }
  return targets;
}

/// In per cent. A trace can be cheap because it falls behind, so this goes with its cost.
double lines_dropped(const api::TraceStatus& trace) {
  if (trace.lines == 0) throw std::runtime_error("the traced pagewarmd wrote no trace");
  return 100 * static_cast<double>(trace.dropped) / static_cast<double>(trace.lines + trace.dropped);
}

// One server runs at a time, so that all serve the same cached files and no daemon watches another's requests.
// Each is new, so that no trace reaches its daily cap and stops costing anything.
Rates measure_rates(std::size_t page_kb, const Settings& settings, Logbook& logbook) {
  const support::Scratch library;
  const std::vector<std::string> targets = write_pages(library.path(), page_kb);
  Rates rates;
  for (std::size_t round = 0; round < settings.rounds; ++round) {
    for (const std::size_t lane : running_order(lane_count, round)) {
      const Server server = start_lane(lane, library.path(), settings);
      for (const std::string& target : targets) (void)server.get(target);
      rates.lanes[lane].push_back(requests_per_second(server.url(), targets));
      if (lane == traced_lane) rates.dropped_percent.push_back(lines_dropped(server.status().trace));
      logbook.record(round, fmt::format("{} KB, {}: {} requests a second", page_kb, lane_names[lane],
                                        number_text(rates.lanes[lane].back())));
    }
  }
  return rates;
}

}  // namespace

Findings race_cached(const Settings& settings, Logbook& logbook) {
  const Rates large = measure_rates(600, settings, logbook), small = measure_rates(20, settings, logbook);
  std::vector<Row> rows{{"requests a second", "600 KB pages", "20 KB pages"}};
  for (std::size_t lane = 0; lane < lane_count; ++lane) {
    rows.push_back({lane_names[lane], figure_text(large.lanes[lane]), figure_text(small.lanes[lane])});
  }
  const auto add_ratio = [&](const char* label, Lane over, Lane under) {
    rows.push_back({label, figure_text(ratios(large.lanes[over], large.lanes[under])),
                    figure_text(ratios(small.lanes[over], small.lanes[under]))});
  };
  add_ratio("pagewarmd against `aio threads`", untraced_lane, threaded_lane);
  add_ratio("pagewarmd against plain nginx", untraced_lane, plain_lane);
  add_ratio("traced against untraced", traced_lane, untraced_lane);
  rows.push_back({"trace lines dropped, %", figure_text(large.dropped_percent), figure_text(small.dropped_percent)});
  return {markdown_table(rows, 1)};
}

}  // namespace pagewarm::race
