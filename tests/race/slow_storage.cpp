#include "tests/race/course.h"
#include "tests/race/parts.h"

namespace pagewarm::race {
namespace {

/// Two disks that others use too. Four readers need about 10 MB/s.
support::Knobs busy_nas(double mb_per_second, bool stalls = true) {
  return {.round_trip = 2ms,
          .seek = 30ms,
          .spindles = 2,
          .mb_per_second = mb_per_second,
          .stall_every = stalls ? 10U : 0U,
          .stall = 1500ms};
}

std::vector<Course> slow_courses() {
  return {{.name = "busy", .nas = busy_nas(40)},
          {.name = "tight", .nas = busy_nas(13)},
          {.name = "remote", .nas = {.round_trip = 40ms, .seek = 400ms, .mb_per_second = 25}}};
}

// The books go on past their readers, so that read-ahead can waste the scarce thing right to the end.
std::vector<Course> squeezed_courses() {
  return {{.name = "small",
           .nas = busy_nas(40),
           .readers = 8,
           .chapters = 6,
           .unread_chapters = 2,
           .memory_bytes = 128 << 20},
          {.name = "starved", .nas = busy_nas(6), .unread_chapters = 2},
          {.name = "saturated", .nas = busy_nas(6, false), .unread_chapters = 2}};
}

}  // namespace

Findings race_slow(const Settings& settings, Logbook& logbook) {
  const std::vector<Contender> contenders{
      {.name = "nginx alone", .nginx = Nginx{}},
      {.name = "pagewarmd serving", .pagewarmd = Pagewarmd{}},
      {.name = "pagewarmd beside nginx", .nginx = Nginx{}, .pagewarmd = Pagewarmd{}}};
  const std::vector<Standings> results = run_courses(slow_courses(), contenders, settings, logbook);

  std::vector<Row> rows{
      {"NAS", "set-up", "all waiting, s", "times less than nginx's", "first page, ms", "read from the NAS, MB"}};
  for (const auto& [course, scores] : results) {
    for (const Score& score : scores) {
      const bool is_nginx = &score == &scores.front();
      const Samples gain = is_nginx ? Samples{} : ratios(scores.front().total_s, score.total_s);
      rows.push_back({is_nginx ? course : "", score.contender, figure_text(score.total_s), figure_text(gain),
                      figure_text(score.first_page_ms), figure_text(score.read_mb)});
    }
  }
  return {markdown_table(rows, 2)};
}

Findings race_squeeze(const Settings& settings, Logbook& logbook) {
  const std::vector<Contender> contenders{{.name = "off", .pagewarmd = Pagewarmd{{{"READ_AHEAD", "0"}}}},
                                          {.name = "on", .pagewarmd = Pagewarmd{}}};
  std::vector<Row> rows{
      {"case", "read-ahead", "all waiting, s", "on ÷ off", "first page, ms", "read from the NAS, MB"}};
  for (const auto& [course, scores] : run_courses(squeezed_courses(), contenders, settings, logbook)) {
    for (const Score& score : scores) {
      const bool is_off = &score == &scores.front();
      const Samples share = is_off ? Samples{} : ratios(score.total_s, scores.front().total_s);
      rows.push_back({is_off ? course : "", score.contender, figure_text(score.total_s), figure_text(share),
                      figure_text(score.first_page_ms), figure_text(score.read_mb)});
    }
  }
  return {markdown_table(rows, 2)};
}

}  // namespace pagewarm::race
