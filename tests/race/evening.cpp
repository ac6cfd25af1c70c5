#include <fcntl.h>
#include <fmt/core.h>

#include <array>
#include <future>
#include <list>
#include <stdexcept>

#include "tests/race/chart.h"
#include "tests/race/in_memory.h"
#include "tests/race/parts.h"
#include "tests/race/playback.h"
#include "tests/race/server.h"
#include "tests/race/waiting.h"
#include "tests/support/archive_maker.h"
#include "tests/support/slow_nas.h"
#include "tools/bench/folder_catalogue.h"

namespace pagewarm::race {
namespace {

namespace fs = std::filesystem;

constexpr support::Knobs two_disks{
    .round_trip = 2ms, .seek = 30ms, .spindles = 2, .mb_per_second = 40, .standby = 5min, .spin_up = 8s};
constexpr int chapters = 12, pages_in_a_chapter = 24;

std::string chapter_name(int number) { return fmt::format("Comic/Chapter {}.cbz", number); }
std::string episode_name(int number) { return fmt::format("Show/Season 1/Show S01E{:02}.mkv", number); }

void write_library(const fs::path& library) {
  support::ArchivedFiles pages;
  for (int page = 1; page <= pages_in_a_chapter; ++page) {
    const std::string name = fmt::format("{:03}.jpg", page);
    pages.push_back({name, support::page_bytes(name, 600 << 10)});
  }
  const std::string archive = support::make_zip(pages);
  for (int number = 1; number <= chapters; ++number) support::write_file(library / chapter_name(number), archive);
  write_episode(library / episode_name(1));
  for (const int number : {2, 3}) fs::copy(library / episode_name(1), library / episode_name(number));
}

/// A service has its own record of where the pages lie, so that is taken from the `original` and not through `library`.
Waits read_comic(const fs::path& original, const fs::path& library, std::size_t first, std::size_t count) {
  bench::FolderCatalogue catalogue(original);
  bench::Chapter pages;
  for (int number = 1; pages.size() < first + count; ++number) {
    const bench::Chapter chapter = catalogue.list(chapter_name(number)).value().pages;
    for (const bench::Page& page : chapter) {
      pages.push_back({library / chapter_name(number), page.extents, &page == &chapter.front()});
    }
  }
  const auto row = std::span(pages).subspan(first, count);
  row.front().follows_a_chapter = false;
  bench::FileFetcher fetcher(1min);
  return read_pages(fetcher, std::array{std::make_shared<const bench::Chapter>(row.begin(), row.end())}, 3s);
}

struct Habit {
  using Sitting = std::function<Waits(const fs::path& original, const fs::path& library)>;

  std::string name;
  Sitting yesterday, tonight;
};

std::vector<Habit> habits() {
  const auto comic = [](std::size_t first, std::size_t count) {
    return
        [=](const fs::path& original, const fs::path& library) { return read_comic(original, library, first, count); };
  };
  const auto watch_a_minute = [](const fs::path&, const fs::path& library) {
    return play(std::array{Stretch{library / episode_name(1), 210s, 60s}});
  };
  const auto watch_on = [](const fs::path&, const fs::path& library) {
    return play(std::array{Stretch{library / episode_name(1), 270s, 90s}, Stretch{library / episode_name(2), 0s, 90s}});
  };
  return {{"comic", comic(20, 20), comic(39, 60)},
          {"video", watch_a_minute, watch_on},
          {"new comic", nullptr, comic(0, 60)}};
}

enum Setup : std::size_t { alone, helped, in_memory };
constexpr std::array setup_names{"the NAS alone", "with pagewarm", "all in memory"};

struct Outcome {
  Waits waits;
  double read_mb = 0, wake_ups = 0;
};

/// Other work takes every page that is not held, and the disks fall asleep.
void pass_night(const support::SlowNas& nas) {
  rest(70s);
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(nas.source())) {
    const fs::path file = nas.path() / entry.path().lexically_relative(nas.source());
    if (entry.is_regular_file())
      posix_fadvise(Descriptor(open(file.c_str(), O_RDONLY | O_CLOEXEC)).get(), 0, 0, POSIX_FADV_DONTNEED);
  }
  rest(two_disks.standby);
}

Outcome spend_evening(const Habit& habit, Setup setup, const fs::path& original, const Settings& settings) {
  if (setup == in_memory) return {habit.tonight(original, original)};
  const support::SlowNas nas(two_disks);
  fs::copy(original, nas.source(), fs::copy_options::recursive | fs::copy_options::create_hard_links);
  std::optional<Server> daemon;
  if (setup == helped) daemon.emplace(Pagewarmd{}, nas.path(), settings);
  if (habit.yesterday) habit.yesterday(original, nas.path());
  pass_night(nas);
  const Waits waits = habit.tonight(original, nas.path());
  if (daemon) daemon->check_alive();
  return {waits, static_cast<double>(nas.bytes_read()) / (1 << 20), static_cast<double>(nas.operations("wake").size())};
}

struct Scores {
  Samples total_s, first_ms, read_mb, wake_ups;
};

Findings findings_of(const std::vector<std::array<Scores, 3>>& all) {
  std::vector<Row> rows{
      {"evening", "library", "all waiting, s", "first wait, ms", "read from the NAS, MB", "wake-ups"}};
  Chart chart{.title = "An evening's waiting, from sleeping disks, on a simulated NAS",
              .subtitle = "Every wait is counted. Median and range; shorter is better.",
              .unit = "s"};
  for (auto scores = all.begin(); const Habit& habit : habits()) {
    std::vector<Bar>& bars = chart.groups.emplace_back(BarGroup{habit.name}).bars;
    for (const Scores& each : *scores++) {
      const char* name = setup_names[bars.size()];
      rows.push_back({bars.empty() ? habit.name : "", name, figure_text(each.total_s), figure_text(each.first_ms),
                      figure_text(each.read_mb), figure_text(each.wake_ups)});
      bars.push_back({name, each.total_s, bars.size() == helped});
    }
  }
  return {markdown_table(rows, 2), {{"evening.svg", svg_of(chart)}}};
}

}  // namespace

// An evening is nearly all waiting, so every one of every round runs at once, each on a NAS of its own.
Findings race_evening(const Settings& settings, Logbook& logbook) {
  const ScratchInMemory scratch_in_memory;
  const support::Scratch original;
  write_library(original.path());

  const std::vector<Habit> all_habits = habits();
  std::list<std::future<Outcome>> evenings;
  const auto for_each_evening = [&](const auto& visit) {
    for (std::size_t round = 0; round < settings.rounds; ++round) {
      for (std::size_t habit = 0; habit < all_habits.size(); ++habit) {
        for (const std::size_t setup : running_order(3, round)) visit(round, habit, Setup{setup});
      }
    }
  };
  for_each_evening([&](std::size_t, std::size_t habit, Setup setup) {
    evenings.push_back(
        std::async(std::launch::async, spend_evening, all_habits[habit], setup, original.path(), settings));
    rest(1300ms);  // So that no first page competes with another.
  });

  std::vector<std::array<Scores, 3>> all(all_habits.size());
  for_each_evening([&](std::size_t round, std::size_t habit, Setup setup) {
    const Outcome outcome = evenings.front().get();
    evenings.pop_front();
    if (setup == alone && outcome.wake_ups == 0) throw std::runtime_error("the disks never slept");
    Scores& scores = all[habit][setup];
    scores.total_s.push_back(outcome.waits.total_s);
    scores.first_ms.push_back(outcome.waits.first_ms);
    if (setup != in_memory) scores.read_mb.push_back(outcome.read_mb);
    if (setup != in_memory) scores.wake_ups.push_back(outcome.wake_ups);
    logbook.record(round, fmt::format("{}, {}: waited {:.2f} s", all_habits[habit].name, setup_names[setup],
                                      outcome.waits.total_s));
  });
  return findings_of(all);
}

}  // namespace pagewarm::race
