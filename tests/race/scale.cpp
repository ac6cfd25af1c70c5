#include <fmt/core.h>

#include <algorithm>
#include <stdexcept>

#include "base/numbers.h"
#include "tests/race/in_memory.h"
#include "tests/race/parts.h"
#include "tests/race/server.h"
#include "tests/race/waiting.h"
#include "tests/support/slow_nas.h"
#include "tools/terminal/layout.h"

namespace pagewarm::race {
namespace {

constexpr std::size_t pages_per_chapter = 20, chapters_per_series = 50;
constexpr Duration settling_time = 2s, idle_time = 10s;

/// A large library, and what pagewarmd made of it.
class Stacks {
 public:
  Stacks(std::size_t pages, const Logbook& logbook) : pages_(pages), logbook_(logbook) {
    logbook.say("making " + name());
    for (std::size_t series = 1; series <= chapters() / chapters_per_series; ++series) make_series(series);
  }
  ~Stacks() { logbook_.say("removing " + name()); }

  [[nodiscard]] std::string name() const { return counted(pages_, "page"); }

  /// Without the simulated NAS, so that the times are the daemon's own.
  void time_start(const Settings& settings) {
    Server daemon(Pagewarmd{}, nas_.source(), settings);
    check_indexed(daemon);
    listen_ms.push_back(to_ms(daemon.time_to_listen()));
    ready_s.push_back(to_seconds(daemon.time_to_ready()));
    rest(settling_time);
    const Duration cpu_before = daemon.cpu_time();
    rest(idle_time);
    daemon.check_alive();
    idle_percent.push_back(100 * to_seconds(daemon.cpu_time() - cpu_before) / to_seconds(idle_time));
    resident_mb.push_back(static_cast<double>(daemon.peak_resident_bytes()) / (1 << 20));
  }

  /// Through the simulated NAS, which adds no delay here and only keeps count.
  void count_operations(const Settings& settings) {
    nas_.mount();
    nas_.forget_operations();
    check_indexed(Server(Pagewarmd{}, nas_.path(), settings));
    const std::vector<support::Operation> operations = nas_.operations();
    const auto is_on_page = [](const support::Operation& operation) { return operation.path.ends_with(".jpg"); };
    operations_per_page.push_back(static_cast<double>(operations.size()) / static_cast<double>(pages_));
    operations_on_pages.push_back(static_cast<double>(std::ranges::count_if(operations, is_on_page)));
  }

  Samples listen_ms, ready_s, resident_mb, idle_percent, operations_per_page, operations_on_pages;

 private:
  [[nodiscard]] std::size_t chapters() const { return pages_ / pages_per_chapter; }

  // A series' pages are hard links to one file, which is quick and needs no room.
  void make_series(std::size_t series) const {
    stop_if_interrupted();
    const support::Scratch aside;
    support::write_file(aside / "page", support::page_bytes("page", 1024));
    const std::string original = aside / "page";
    for (std::size_t chapter = 1; chapter <= chapters_per_series; ++chapter) {
      const std::string folder = fmt::format("{}/Series {}/Chapter {}", nas_.source().string(), series, chapter);
      std::filesystem::create_directories(folder);
      for (std::size_t page = 1; page <= pages_per_chapter; ++page) {
        std::filesystem::create_hard_link(original, fmt::format("{}/{:03}.jpg", folder, page));
      }
    }
  }

  void check_indexed(const Server& daemon) const {
    if (daemon.status().roots.at(0).chapters != chapters()) {
      throw std::runtime_error(fmt::format("pagewarmd was ready without having found all {} chapters", chapters()));
    }
  }

  std::size_t pages_;
  const Logbook& logbook_;
  support::SlowNas nas_;
};

}  // namespace

Findings race_scale(const Settings& settings, Logbook& logbook) {
  const ScratchInMemory in_memory;
  Stacks smaller(100'000, logbook), larger(1'000'000, logbook);
  for (std::size_t round = 0; round < settings.rounds; ++round) {
    for (const std::size_t next : running_order(2, round)) {
      Stacks& stacks = next == 0 ? smaller : larger;
      stacks.count_operations(settings);
      stacks.time_start(settings);
      logbook.record(round, fmt::format("{}: ready in {:.2f} s, {:.1f} MB resident", stacks.name(),
                                        stacks.ready_s.back(), stacks.resident_mb.back()));
    }
  }
  std::vector<Row> rows{{"", smaller.name(), larger.name()}};
  const auto add = [&](const char* label, Samples Stacks::* figure) {
    rows.push_back({label, figure_text(smaller.*figure), figure_text(larger.*figure)});
  };
  add("time to listen, ms", &Stacks::listen_ms);
  add("time to ready, s", &Stacks::ready_s);
  add("peak resident memory, MB", &Stacks::resident_mb);
  add("the first scan's storage operations, per page", &Stacks::operations_per_page);
  add("operations on pages themselves", &Stacks::operations_on_pages);
  add("idle CPU, % of a core", &Stacks::idle_percent);
  return {markdown_table(rows, 1)};
}

}  // namespace pagewarm::race
