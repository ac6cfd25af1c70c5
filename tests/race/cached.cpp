#include <fmt/core.h>
#include <unistd.h>

#include <array>
#include <stdexcept>

#include "tests/race/books.h"
#include "tests/race/parts.h"
#include "tests/race/server.h"
#include "tests/race/table.h"
#include "tests/race/wrk.h"
#include "tools/bench/rounds.h"

namespace pagewarm::race {
namespace {

enum Lane : std::size_t { threaded_lane, plain_lane, untraced_lane, traced_lane };
constexpr std::array lane_names{"nginx, `aio threads`", "plain nginx", "pagewarmd", "pagewarmd, traced"};

/// In per cent. A trace can be cheap because it falls behind, so this goes with its cost.
double lines_dropped(const api::TraceStatus& trace) {
  if (trace.lines == 0) throw std::runtime_error("the traced pagewarmd wrote no trace");
  return 100 * static_cast<double>(trace.dropped) / static_cast<double>(trace.lines + trace.dropped);
}

// One server runs at a time, so that all serve the same cached files and no daemon watches another's requests.
// Each is new, so that no trace reaches its daily cap and stops costing anything.
void measure_rates(const Shelf& shelf, const Settings& settings, Table& table) {
  const support::Scratch library;
  const bench::Chapter pages = write_books(library.path(), shelf).front();
  sync();  // Written out now, and not in the middle of a round.
  std::vector<Table::Row*> rows;
  rows.reserve(lane_names.size());
  for (const char* name : lane_names) rows.push_back(&table.add_row({fmt::format("{} KB", shelf.page_kb), name}));
  for (std::size_t round = 0; round < settings.rounds; ++round) {
    for (const std::size_t lane : bench::running_order(rows.size(), round)) {
      const Server server = lane < untraced_lane ? Server(Nginx{.threads = lane == threaded_lane}, library.path())
                                                 : Server(settings.pagewarmd, library.path(),
                                                          {{"PERF_TRACE", lane == traced_lane ? "1" : "0"}});
      for (const bench::Page& page : pages) (void)server.get(page.address);
      rows[lane]->add({requests_per_second(server.url(), pages)});
      if (lane == traced_lane) rows[lane]->cells[2].push_back(lines_dropped(server.status().trace));
    }
  }
  for (Table::Row* row : std::span(rows).subspan(1)) row->cells[1] = ratios(row->cells[0], rows[0]->cells[0]);
}

}  // namespace

Findings race_cached(const Settings& settings) {
  Table table({"pages", "server"}, {"requests a second", "÷ the first row's", "trace lines dropped, %"});
  measure_rates({.chapters = 32, .pages = 32, .page_kb = 600}, settings, table);
  measure_rates({.chapters = 400, .pages = 32, .page_kb = 20}, settings, table);
  return {table.markdown()};
}

}  // namespace pagewarm::race
