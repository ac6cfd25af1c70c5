#include <fmt/core.h>

#include <stdexcept>

#include "tests/race/parts.h"
#include "tests/race/server.h"
#include "tests/race/table.h"
#include "tests/race/waiting.h"
#include "tests/support/slow_nas.h"

namespace pagewarm::race {
namespace {

constexpr std::size_t series_count = 600, chapters_per_series = 50, pages_per_chapter = 20;

// A series' pages are hard links to one file, which is quick and needs no room.
void make_series(const std::string& series) {
  stop_if_interrupted();
  const support::Scratch aside;
  const std::string original = aside / "page";
  support::write_file(original, support::page_bytes("page", 1024));
  for (std::size_t chapter = 1; chapter <= chapters_per_series; ++chapter) {
    const std::string folder = fmt::format("{}/Chapter {}", series, chapter);
    std::filesystem::create_directories(folder);
    for (std::size_t page = 1; page <= pages_per_chapter; ++page) {
      std::filesystem::create_hard_link(original, fmt::format("{}/{:03}.jpg", folder, page));
    }
  }
}

void time_start(const std::filesystem::path& library, const Settings& settings, Table::Row& row) {
  constexpr Duration settling_time = 2s, idle_time = 10s;
  Server daemon(settings.pagewarmd, library);
  if (daemon.status().roots.at(0).chapters != series_count * chapters_per_series) {
    throw std::runtime_error("pagewarmd was ready without having found every chapter");
  }
  rest(settling_time);
  const Duration cpu_before = daemon.cpu_time();
  rest(idle_time);
  daemon.check_alive();
  row.add({to_ms(daemon.time_to_listen()), to_seconds(daemon.time_to_ready()), in_mb(daemon.peak_resident_bytes()),
           100 * to_seconds(daemon.cpu_time() - cpu_before) / to_seconds(idle_time)});
}

}  // namespace

Findings race_scale(const Settings& settings) {
  support::SlowNas nas;
  for (std::size_t series = 1; series <= series_count; ++series) {
    make_series(nas.source() / fmt::format("Series {}", series));
  }
  Table table({"library"}, {"listens after, ms", "ready after, s", "peak memory, MB", "idle, % of a core"});
  Table::Row &local = table.add_row({"in memory"}), &remote = table.add_row({"2 ms round trips"});
  for (std::size_t round = 0; round < settings.rounds; ++round) {
    time_start(nas.source(), settings, local);
    nas.mount({.round_trip = 2ms});
    time_start(nas.path(), settings, remote);
  }
  return {table.markdown()};
}

}  // namespace pagewarm::race
