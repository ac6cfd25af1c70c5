#include "tests/month/household.h"

#include <algorithm>
#include <array>
#include <random>

#include "tests/month/replay.h"

namespace pagewarm::month {
namespace {

constexpr std::array copies{"One", "Two"};

struct Appointment {
  Duration at{};
  std::string program, top;
  const Recording* recording = nullptr;
  const Recording* before = nullptr;  ///< The sitting that it carries on from...
  Duration before_at{};               ///< ...and when that was.
};

std::vector<Appointment> make_diary(const std::map<std::string, std::vector<Recording>>& all, unsigned seed,
                                    std::size_t titles) {
  std::mt19937 random(seed);
  std::vector<Appointment> diary, chores;
  for (const auto& [program, recordings] : all) {
    if (recordings.front().front().kind != Call::Kind::start) {
      chores.push_back({.program = program, .recording = &recordings.front()});
      continue;
    }
    for (const char* top : std::span(copies).first(titles)) {
      Appointment last{.at = 24h * (random() % 20)};
      for (const Recording& sitting : recordings) {
        const Duration day = std::chrono::floor<std::chrono::days>(last.at) +
                             (last.recording != nullptr ? 24h * static_cast<int>(1 + random() % 4) : 0h);
        last = diary.emplace_back(
            Appointment{day + 8h + 1min * (random() % (15 * 60)), program, top, &sitting, last.recording, last.at});
      }
    }
  }
  for (int night = 0; night < 30; ++night) {
    Appointment& chore = diary.emplace_back(chores[(night + seed) % chores.size()]);
    chore.at = 24h * night + 3h;
    chore.top = copies[random() % titles];
  }
  std::ranges::sort(diary, {}, [](const Appointment& each) { return std::tuple(each.at, each.program, each.top); });
  return diary;
}

/// Whether the earlier sitting stopped in a film whose rest, more than any player buffers, was read to the end at once.
bool is_unplaced(const Appointment& sitting) {
  const bool is_converted =
      sitting.program.find("remux") != std::string::npos || sitting.program.find("transcode") != std::string::npos;
  return is_converted && sitting.recording->front().position > 0;
}

}  // namespace

Score live_through(const Month& month) {
  simulation::Machine machine({.nas = {.seek = 15ms,
                                       .spindles = 2,
                                       .mb_per_s = 80,
                                       .standby = 15min,
                                       .spin_up = 10s,
                                       .kernel_read_ahead_bytes = 128 << 10},
                               .deck_mb = month.deck_mb,
                               .policy = month.policy});
  for (const char* top : copies) add_library(machine.shelf, machine.nas, top);
  const auto recordings = load_recordings(month.set);
  const TimePoint first_day = machine.now();

  Score score;
  std::vector<std::shared_ptr<Replay>> replays;
  std::vector<std::pair<Duration, Duration>> busy;
  // Earliest start first, a deck that knew the future would hold just what each needs, from the sitting before it on.
  std::vector<std::pair<Duration, std::uint64_t>> foreseen;
  std::size_t waited = 0;
  bool has_rebooted = false;
  for (const Appointment& next : make_diary(recordings, month.seed, month.titles)) {
    machine.pass(first_day + next.at - machine.now());
    if (machine.nas.is_asleep("/nas", machine.now()) && std::ranges::all_of(replays, &Replay::is_over)) {
      machine.nas.evict();
      if (next.at > 15 * 24h && next.before == nullptr && !std::exchange(has_rebooted, true)) {
        score.miscounted += machine.engine->account.totals.starts_waited;
        machine.reboot();
      }
    }
    const Replay& replay = *replays.emplace_back(std::make_shared<Replay>(machine, *next.recording, next.top));
    replays.back()->begin();
    busy.emplace_back(next.at, next.at + next.recording->back().at + 1min);
    waited += replay.has_waited ? 1 : 0;
    if (next.before == nullptr || !replay.was_asleep) continue;

    std::uint64_t taken = replay.needed_bytes;
    for (const auto& [until, bytes] : foreseen) taken += until > next.before_at ? bytes : 0;
    const bool fits = taken <= month.deck_mb << 20;
    if (fits) foreseen.emplace_back(next.at, replay.needed_bytes);
    for (Score::Starts* starts :
         {&score.by_program[next.program], is_unplaced(next) ? &score.unplaced : &score.placed}) {
      *starts = {starts->all + 1, starts->waited + (replay.has_waited ? 1 : 0), starts->unavoidable + (fits ? 0 : 1)};
    }
  }
  machine.pass(24h);

  for (const simulation::Nas::WakeUp& wake_up : machine.nas.wake_ups) {
    const auto is_within = [at = wake_up.at - first_day](const auto& span) {
      return span.first <= at && at <= span.second;
    };
    score.wake_ups_caused += std::ranges::none_of(busy, is_within) ? 1 : 0;
  }
  machine.nas.evict();
  score.read_in_vain = machine.nas.fetched_in_vain;
  score.miscounted += machine.engine->account.totals.starts_waited;
  score.miscounted = std::max(score.miscounted, waited) - std::min(score.miscounted, waited);
  return score;
}

}  // namespace pagewarm::month
