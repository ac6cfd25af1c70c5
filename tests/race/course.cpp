#include "tests/race/course.h"

#include <fmt/core.h>

#include <future>
#include <stdexcept>

#include "tests/race/books.h"
#include "tests/race/in_memory.h"
#include "tests/race/waiting.h"
#include "tests/support/memory_cgroup.h"
#include "tests/support/slow_nas.h"
#include "tools/bench/fetcher.h"

namespace pagewarm::race {
namespace {

Course course_named(const std::string& name, const std::vector<Course>& courses) {
  std::string names;
  for (const Course& course : courses) {
    if (course.name == name) return course;
    names += (names.empty() ? "" : ", ") + course.name;
  }
  throw std::runtime_error("--only takes one of: " + names);
}

Waits run_heat(const Course& course, const Contender& contender, support::SlowNas& nas, std::span<const Book> books,
               const Settings& settings) {
  nas.mount(course.nas);
  nas.forget_operations();
  std::optional<support::MemoryCgroup> cgroup;
  std::optional<Server> nginx, daemon;
  if (course.memory_bytes) cgroup.emplace(*course.memory_bytes);
  if (cgroup && !cgroup->exists()) throw std::runtime_error("no cgroup with a memory limit can be made here");
  if (contender.nginx) nginx.emplace(*contender.nginx, nas.path());
  const auto start_daemon = [&] { daemon.emplace(*contender.pagewarmd, nas.path(), settings); };
  if (contender.pagewarmd) cgroup ? cgroup->start_inside(start_daemon) : start_daemon();

  bench::HttpFetcher fetcher({.connections = 3 * books.size()});
  const Waits waits = read_pages(fetcher, pages_at((nginx ? nginx : daemon)->url(), books, course.chapters), 250ms);
  if (daemon) daemon->check_alive();
  if (cgroup && !cgroup->was_full()) {
    throw std::runtime_error("the memory limit was never reached, so it tested nothing");
  }
  return waits;
}

void run_round(const Course& course, const std::vector<Contender>& contenders, std::size_t round,
               const Settings& settings, Logbook& logbook, Standings& standings) {
  support::SlowNas nas;
  const std::size_t chapters = course.chapters + course.unread_chapters;
  const std::vector<Book> books =
      write_books(nas.source(), {.books = course.readers, .chapters = chapters, .edition = round, .sparse = true});
  for (const std::size_t next : running_order(contenders.size(), round)) {
    const Waits waits = run_heat(course, contenders[next], nas, books, settings);
    Score& score = standings.scores[next];
    score.total_s.push_back(waits.total_s);
    score.first_page_ms.push_back(waits.first_ms);
    score.read_mb.push_back(static_cast<double>(nas.bytes_read()) / (1 << 20));
    logbook.record(round, fmt::format("{}, {}: waited {:.2f} s; first page {:.0f} ms", course.name, score.contender,
                                      waits.total_s, waits.first_ms));
  }
}

}  // namespace

std::vector<Standings> run_courses(std::vector<Course> courses, const std::vector<Contender>& contenders,
                                   const Settings& settings, Logbook& logbook) {
  const ScratchInMemory in_memory;
  if (!settings.only.empty()) courses = {course_named(settings.only, courses)};
  std::vector<Standings> all;
  for (const Course& course : courses) {
    Standings& standings = all.emplace_back(Standings{course.name});
    for (const Contender& contender : contenders) standings.scores.push_back({contender.name});
  }
  for (std::size_t round = 0; round < settings.rounds; ++round) {
    std::vector<std::future<void>> running;
    for (std::size_t at = 0; at < courses.size(); ++at) {
      // Apart, so that no course's first pages compete with another's start.
      if (at > 0) rest(1500ms);
      running.push_back(std::async(std::launch::async,
                                   [&, at] { run_round(courses[at], contenders, round, settings, logbook, all[at]); }));
    }
    for (std::future<void>& course : running) course.get();
  }
  return all;
}

}  // namespace pagewarm::race
