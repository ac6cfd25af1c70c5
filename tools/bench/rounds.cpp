#include "tools/bench/rounds.h"

#include <memory>
#include <utility>

#include "tools/bench/reading.h"

namespace pagewarm::bench {
namespace {

class Schedule {
 public:
  Schedule(const Settings& settings, std::span<const SharedChapter> chapters, Fetcher& fetcher,
           const Surroundings& surroundings)
      : settings_(settings), chapters_(chapters), fetcher_(fetcher), surroundings_(surroundings) {
    for (std::size_t at = 0; at < settings.chapters_wanted(); ++at)
      planned_pages_ += chapters[at % chapters.size()]->size();
  }

  std::vector<Round> run() {
    std::vector<Round> rounds;
    for (; round_ < settings_.rounds && !stopped_; ++round_) rounds.push_back(run_round());
    return rounds;
  }

 private:
  /// The legs take turns to go first, so that neither gains from a drift, or from what the other leaves behind.
  [[nodiscard]] std::vector<bool> legs_with_read_ahead() const {
    if (!settings_.ab) return {true};
    return {round_ % 2 == 0, round_ % 2 != 0};
  }

  Round run_round() {
    const LoadMeter meter;
    Round round{.finished = true};
    for (const bool read_ahead : legs_with_read_ahead()) {
      if (!stopped_) round.legs.push_back(run_leg(read_ahead));
      round.finished &= round.legs.back().read_ahead == read_ahead && round.legs.back().finished;
    }
    round.load = meter.read();
    round.rereads = dealt_ > chapters_.size();
    return round;
  }

  Leg run_leg(bool read_ahead) {
    std::vector<SharedChapter> hand(settings_.readers * settings_.chapters);
    for (SharedChapter& chapter : hand) chapter = chapters_[dealt_++ % chapters_.size()];
    const std::optional<api::Status> before = surroundings_.daemon_status();
    Reading reading = read_through(fetcher_, hand,
                                   {.readers = settings_.readers,
                                    .pace = {settings_.think(), settings_.ahead},
                                    .read_ahead = read_ahead,
                                    .stop_if_turned_away = done_.pages == 0,
                                    .goes_on = [this](const Counts& counts) { return goes_on(counts); }});
    Tally& tally = reading.tally;
    done_ += tally.counts;
    stopped_ |= done_.pages == 0;
    Leg leg{.read_ahead = read_ahead,
            .finished = reading.finished,
            .counts = std::move(tally.counts),
            .wait = spread_of(std::move(tally.wait)),
            .first_page = spread_of(std::move(tally.first_page)),
            .ttfb = spread_of(std::move(tally.ttfb)),
            .total = spread_of(std::move(tally.total))};
    if (before && !stopped_) count_reads(leg, *before);
    if (!stopped_) leg.floor = measure_floor(reading.last_pages);
    return leg;
  }

  /// Read-ahead goes on after the last page. That is this leg's cost, and must not slow the next leg down.
  std::optional<api::Status> status_at_rest() {
    const TimePoint deadline = fetcher_.now() + 10s;
    std::optional<api::Status> status = surroundings_.daemon_status();
    while (status && status->read_ahead.in_flight > 0 && fetcher_.now() < deadline && goes_on({})) {
      fetcher_.wait(fetcher_.now() + 50ms);
      status = surroundings_.daemon_status();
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
    const ReadingOptions options{.read_ahead = false, .goes_on = [this](const Counts&) { return goes_on({}); }};
    return spread_of(read_through(fetcher_, again, options).tally.total);
  }

  bool goes_on(const Counts& in_leg) {
    const Counts so_far{.pages = done_.pages + in_leg.pages, .errors = done_.errors + in_leg.errors};
    const double done = static_cast<double>(so_far.pages + so_far.errors) / static_cast<double>(planned_pages_);
    stopped_ |= !surroundings_.goes_on(done, round_, so_far);
    return !stopped_;
  }

  const Settings& settings_;
  std::span<const SharedChapter> chapters_;
  Fetcher& fetcher_;
  const Surroundings& surroundings_;
  std::size_t planned_pages_ = 0, round_ = 0, dealt_ = 0;
  Counts done_;
  bool stopped_ = false;
};

}  // namespace

std::vector<Round> run_rounds(const Settings& settings, std::span<const SharedChapter> chapters, Fetcher& fetcher,
                              const Surroundings& surroundings) {
  return Schedule(settings, chapters, fetcher, surroundings).run();
}

Counts counts_of(std::span<const Round> rounds) {
  Counts counts;
  for (const Round& round : rounds) {
    for (const Leg& leg : round.legs) counts += leg.counts;
  }
  return counts;
}

}  // namespace pagewarm::bench
