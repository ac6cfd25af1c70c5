#include "tools/bench/rounds.h"

#include <fmt/core.h>

#include <algorithm>
#include <memory>
#include <utility>
#include <vector>

#include "tools/bench/reader.h"
#include "tools/compare/comparison.h"

namespace pagewarm::bench {
namespace {

class Schedule {
 public:
  Schedule(const Settings& settings, std::span<const SharedChapter> chapters, Fetcher& fetcher, const Hooks& hooks)
      : settings_(settings), chapters_(chapters), fetcher_(fetcher), hooks_(hooks) {
    for (std::size_t at = 0; at < settings.draws_wanted(); ++at)
      planned_pages_ += chapters[at % chapters.size()]->size();
  }

  std::vector<Round> run() {
    std::vector<Round> rounds;
    for (; round_ < settings_.rounds && !stopped_; ++round_) rounds.push_back(run_round());
    return rounds;
  }

 private:
  Round run_round() {
    const LoadMeter meter;
    Round round{.finished = true};
    for (const std::size_t leg : running_order(settings_.ab ? 2 : 1, round_)) {
      const bool read_ahead = leg == 0;
      if (!stopped_) round.legs.push_back(run_leg(read_ahead));
      round.finished &= round.legs.back().read_ahead == read_ahead && round.legs.back().finished;
    }
    round.load = meter.read();
    round.rereads = dealt_ > chapters_.size();
    return round;
  }

  Leg run_leg(bool read_ahead) {
    std::vector<SharedChapter> hand(settings_.draws_wanted() / settings_.legs());
    for (SharedChapter& chapter : hand) chapter = chapters_[dealt_++ % chapters_.size()];
    const std::optional<api::Status> before = hooks_.daemon_status();
    Reading reading = read_through(fetcher_, hand,
                                   {.readers = settings_.readers,
                                    .pace = {settings_.think(), settings_.ahead},
                                    .read_ahead = read_ahead,
                                    .stop_if_refused = done_.pages == 0,
                                    .keep_going = [this](const Counts& counts) { return keep_going(counts); }});
    Tally& tally = reading.tally;
    done_ += tally.counts;
    stopped_ |= done_.pages == 0;
    Leg leg{.read_ahead = read_ahead,
            .finished = reading.finished,
            .counts = std::move(tally.counts),
            .wait = spread_of(std::move(tally.wait)),
            .first_page = spread_of(std::move(tally.first_page)),
            .next_chapter = spread_of(std::move(tally.next_chapter)),
            .ttfb = spread_of(std::move(tally.ttfb)),
            .total = spread_of(std::move(tally.total))};
    if (before && !stopped_) count_reads(leg, *before);
    if (!stopped_) leg.floor = measure_floor(reading.last_pages);
    return leg;
  }

  /// Read-ahead goes on after the last page. That is this leg's cost, and must not slow the next leg down.
  std::optional<api::Status> status_at_rest() {
    const TimePoint deadline = fetcher_.now() + 10s;
    std::optional<api::Status> status = hooks_.daemon_status();
    while (status && status->read_ahead.in_flight > 0 && fetcher_.now() < deadline && keep_going({})) {
      fetcher_.wait(fetcher_.now() + 50ms);
      status = hooks_.daemon_status();
    }
    return status;
  }

  void count_reads(Leg& leg, const api::Status& before) {
    const std::optional<api::Status> after = status_at_rest();
    const bool restarted = after && (after->uptime_s < before.uptime_s || after->read_bytes < before.read_bytes);
    if (!after || restarted || leg.counts.pages == 0) return;
    const auto pages = static_cast<double>(leg.counts.pages);
    leg.reads_per_page = static_cast<double>(after->read_calls - before.read_calls) / pages;
    leg.bytes_per_page = static_cast<double>(after->read_bytes - before.read_bytes) / pages;
  }

  std::optional<Spread> measure_floor(const std::vector<Page>& warm_pages) {
    constexpr std::size_t repeats = 3;
    std::vector<SharedChapter> again;
    again.reserve(warm_pages.size());
    for (const Page& page : warm_pages) again.push_back(std::make_shared<const Chapter>(repeats, page));
    const ReadingOptions options{.read_ahead = false, .keep_going = [this](const Counts&) { return keep_going({}); }};
    return spread_of(read_through(fetcher_, again, options).tally.total);
  }

  bool keep_going(const Counts& in_leg) {
    const Counts so_far{.pages = done_.pages + in_leg.pages, .errors = done_.errors + in_leg.errors};
    const double done = static_cast<double>(so_far.pages + so_far.errors) / static_cast<double>(planned_pages_);
    stopped_ |= !hooks_.keep_going(done, round_, so_far);
    return !stopped_;
  }

  const Settings& settings_;
  std::span<const SharedChapter> chapters_;
  Fetcher& fetcher_;
  const Hooks& hooks_;
  std::size_t planned_pages_ = 0, round_ = 0, dealt_ = 0;
  Counts done_;
  bool stopped_ = false;
};

}  // namespace

std::vector<std::size_t> running_order(std::size_t count, std::size_t round) {
  std::vector<std::size_t> order(count);
  for (std::size_t place = 0; place < count; ++place) order[place] = (round + place) % count;
  return order;
}

std::vector<Round> run_rounds(const Settings& settings, std::span<const SharedChapter> chapters, Fetcher& fetcher,
                              const Hooks& hooks) {
  return Schedule(settings, chapters, fetcher, hooks).run();
}

Counts counts_of(std::span<const Round> rounds) {
  Counts counts;
  for (const Round& round : rounds) {
    for (const Leg& leg : round.legs) counts += leg.counts;
  }
  return counts;
}

LoadRule::LoadRule(std::span<const Round> rounds, unsigned cores, std::optional<double> max_load) {
  std::vector<double> loads, cpus;
  for (const Round& round : rounds) {
    loads.push_back(round.load.average);
    if (round.load.cpu) cpus.push_back(*round.load.cpu);
  }
  const auto median = [](const std::vector<double>& values) { return compare::figure_over("", values).value; };
  max_load_ = max_load.value_or(median(loads) + std::max({1.0, cores / 2.0, median(loads) / 2}));
  // The load average takes a minute to rise, and would blame the round after a short disturbance.
  constexpr double cpu_margin = 40;
  if (!cpus.empty() && median(cpus) + cpu_margin < 100) max_cpu_ = median(cpus) + cpu_margin;
}

std::string LoadRule::text() const {
  const std::string cpu = max_cpu_ ? fmt::format(", or the CPU is over {:.0f}% busy", *max_cpu_) : "";
  return fmt::format("A round is set aside if the load average is over {:.2f}{}.", max_load_, cpu);
}

std::string LoadRule::objection_to(const Round& round) const {
  if (round.load.average > max_load_) return fmt::format("load {:.2f}", round.load.average);
  if (max_cpu_ && round.load.cpu > max_cpu_) return fmt::format("CPU {:.0f}% busy", *round.load.cpu);
  return "";
}

bool LoadRule::apply(std::span<Round> rounds) const {
  if (std::ranges::none_of(rounds, &Round::finished)) return true;
  const bool any_passes =
      std::ranges::any_of(rounds, [&](const Round& round) { return round.finished && objection_to(round).empty(); });
  for (Round& round : rounds) {
    if (any_passes) round.set_aside = objection_to(round);
    if (!round.finished) round.set_aside = "unfinished";
  }
  return any_passes;
}

}  // namespace pagewarm::bench
