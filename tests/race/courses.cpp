// The parts in which quick readers go through books on a simulated NAS.
#include <stdexcept>

#include "tests/race/books.h"
#include "tests/race/parts.h"
#include "tests/race/readers.h"
#include "tests/race/server.h"
#include "tests/race/table.h"
#include "tests/race/waiting.h"
#include "tests/support/memory_cgroup.h"
#include "tests/support/slow_nas.h"
#include "tools/bench/rounds.h"

namespace pagewarm::race {
namespace {

/// A simulated NAS, and the people who read from it.
struct Course {
  std::string name;
  support::Knobs nas;
  std::size_t readers = 4, chapters = 3;
  std::size_t unread_chapters = 0;            ///< Each book goes on for this many after its reader stops.
  std::optional<std::uint64_t> memory_bytes;  ///< A cgroup's limit on pagewarmd.
};

/// With both servers, the readers use nginx, and pagewarmd only watches.
struct Contender {
  std::string name;
  std::optional<Nginx> nginx;
  std::optional<support::Variables> pagewarmd;
};

/// Two disks that others use too. Four readers need about 10 MB/s.
support::Knobs busy_nas(double mb_per_second, unsigned stall_every = 10) {
  return {.round_trip = 2ms,
          .seek = 30ms,
          .spindles = 2,
          .mb_per_second = mb_per_second,
          .stall_every = stall_every,
          .stall = 1500ms};
}

Waits run_heat(const Course& course, const Contender& contender, const support::SlowNas& nas,
               std::vector<bench::Chapter> books, const Settings& settings) {
  std::optional<support::MemoryCgroup> cgroup;
  std::optional<Server> nginx, daemon;
  if (course.memory_bytes) cgroup.emplace(*course.memory_bytes);
  if (cgroup && !cgroup->exists()) throw std::runtime_error("no cgroup with a memory limit can be made here");
  if (contender.nginx) nginx.emplace(*contender.nginx, nas.path());
  const auto start_daemon = [&] { daemon.emplace(settings.pagewarmd, nas.path(), *contender.pagewarmd); };
  if (contender.pagewarmd) cgroup ? cgroup->start_inside(start_daemon) : start_daemon();

  std::vector<bench::SharedChapter> rows;
  for (bench::Chapter& book : books) {
    book.resize(course.chapters * Shelf{}.pages);
    for (bench::Page& page : book) page.address.insert(0, (nginx ? nginx : daemon)->url());
    rows.push_back(std::make_shared<const bench::Chapter>(std::move(book)));
  }
  bench::HttpFetcher fetcher({.connections = 3 * rows.size()});
  const Waits waits = read_pages(fetcher, rows, {.think = 250ms, .ahead = 2});
  if (daemon) daemon->check_alive();
  if (cgroup && !cgroup->was_full()) {
    throw std::runtime_error("the memory limit was never reached, so it tested nothing");
  }
  return waits;
}

/// In each round a course has a new library, which the contenders take in turn, each newly started on a mount with
/// nothing cached. Courses spend their time waiting, so they run side by side.
Findings run_courses(std::vector<Course> courses, const std::vector<Contender>& contenders, const Settings& settings) {
  std::erase_if(courses, [&](const Course& course) { return !settings.only.empty() && course.name != settings.only; });
  if (courses.empty()) throw std::runtime_error("--only names no NAS of this part: see tools/race.sh --help");
  Table table({"NAS", "set-up"}, {"all waiting, s", "first page, ms", "read, MB", "waiting ÷ the first row's"});
  for (const Course& course : courses) {
    for (const Contender& contender : contenders) table.add_row({course.name, contender.name});
  }
  const auto run_round = [&](std::size_t at, std::size_t round) {
    const Course& course = courses[at];
    support::SlowNas nas;
    const std::size_t chapters = course.chapters + course.unread_chapters;
    const auto books =
        write_books(nas.source(), {.books = course.readers, .chapters = chapters, .edition = round, .sparse = true});
    for (const std::size_t next : bench::running_order(contenders.size(), round)) {
      nas.mount(course.nas);
      nas.forget_operations();
      const Waits waits = run_heat(course, contenders[next], nas, books, settings);
      table.rows[at * contenders.size() + next].add({waits.total_s, waits.first_ms, in_mb(nas.bytes_read())});
    }
  };
  for (std::size_t round = 0; round < settings.rounds; ++round) {
    side_by_side(courses.size(), [&](std::size_t at) { run_round(at, round); });
  }
  for (std::size_t at = 0; at < table.rows.size(); ++at) {
    const std::size_t first = at - at % contenders.size();
    if (at != first) table.rows[at].cells.back() = ratios(table.rows[at].cells[0], table.rows[first].cells[0]);
  }
  return {table.markdown()};
}

}  // namespace

Findings race_slow(const Settings& settings) {
  return run_courses({{"busy", busy_nas(40)},
                      {"tight", busy_nas(13)},
                      {"remote", {.round_trip = 40ms, .seek = 400ms, .mb_per_second = 25}}},
                     {{.name = "nginx alone", .nginx = Nginx{}},
                      {.name = "pagewarmd serving", .pagewarmd = support::Variables{}},
                      {.name = "pagewarmd beside nginx", .nginx = Nginx{}, .pagewarmd = support::Variables{}}},
                     settings);
}

// The books go on past their readers, so that read-ahead can waste the scarce thing right to the end.
Findings race_squeeze(const Settings& settings) {
  return run_courses({{.name = "small",
                       .nas = busy_nas(40),
                       .readers = 8,
                       .chapters = 6,
                       .unread_chapters = 2,
                       .memory_bytes = 128 << 20},
                      {.name = "starved", .nas = busy_nas(6), .unread_chapters = 2},
                      {.name = "saturated", .nas = busy_nas(6, 0), .unread_chapters = 2}},
                     {{.name = "no read-ahead", .pagewarmd = support::Variables{{"READ_AHEAD", "0"}}},
                      {.name = "read-ahead", .pagewarmd = support::Variables{}}},
                     settings);
}

}  // namespace pagewarm::race
