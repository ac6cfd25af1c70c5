#include "trace/verdict/blame.h"

#include <algorithm>
#include <cmath>
#include <utility>
#include <vector>

namespace pagewarm::verdict {
namespace {

/// A wait that only a spin-up explains well.
constexpr double clear_wake_ms = 3000;

double log_choose(double n, double k) { return std::lgamma(n + 1) - std::lgamma(k + 1) - std::lgamma(n - k + 1); }

/// Both large and unlikely: a big trace makes any small difference unlikely, and a small one makes large ones by luck.
bool clusters(const Contrast& contrast, double times, double chance) {
  return contrast.with.hit > 0 && contrast.with.share() >= times * contrast.without.share() &&
         chance_of(contrast) <= chance;
}

/// The starker the contrast, the fewer loads it takes.
bool clusters(const Contrast& contrast) { return clusters(contrast, 2.5, 0.0005) || clusters(contrast, 8, 0.01); }

/// A loop that is blocked nearly all the time leaves nothing to compare with, and its lag is proof enough.
bool loop_is_to_blame(const Contrast& lag) { return clusters(lag) || lag.with.hit >= 9 * lag.without.hit; }

/// This needs little to compare with, and a few batches, or probes that are far apart, leave little.
bool never_otherwise(const Contrast& waits) {
  return waits.with.hit >= 2 && waits.with.mean_hit_ms() >= clear_wake_ms && waits.without.hit == 0;
}

Contrast waits_after(const Tally& tally, Idle shortest) {
  Contrast contrast;
  for (std::size_t i = 0; i < idle_classes; ++i) contrast[i >= static_cast<std::size_t>(shortest)] += tally.waits[i];
  return contrast;
}

/// On storage that is slow anyway, a first read must stand well out from the others.
bool is_ordinary_wait(const Tally& tally, double ms) {
  const Rate rest = tally.scan.with + tally.scan.without;
  return rest.share() >= 0.5 && ms < 3 * rest.mean_hit_ms();
}

/// One wake-up that a reader waited for is enough, however little else was read, unless such waits are as common and as
/// long at other times. A longer pause that ended in no wait speaks for a stall, but after a long one it may only have
/// met another disk.
bool reader_waited_after(const Tally& tally, Idle shortest) {
  const auto [after_pause, other] = waits_after(tally, shortest);
  const double ms = after_pause.mean_hit_ms();
  if (tally.awaited_after < shortest || ms < 2 * min_spin_up_ms || is_ordinary_wait(tally, ms)) return false;
  if (after_pause.share() < 8 * other.share() && ms < 3 * other.mean_hit_ms()) return false;
  return tally.min_sleep_s >= tally.max_awake_s || (shortest == Idle::long_enough && ms >= clear_wake_ms);
}

/// A standby timer is exact: every read after a longer pause waits, and no other does. If all else is quick, even one
/// such wait says so.
bool only_after_the_longest_pauses(const Tally& tally) {
  constexpr double min_mean_ms = 2000;
  const auto [after_pause, other] = waits_after(tally, Idle::moment);
  const std::uint64_t rest = tally.slow.all - after_pause.hit;
  const Rate slow_otherwise = tally.scan.with + tally.scan.without;
  return after_pause.mean_hit_ms() >= min_mean_ms && other.hit == 0 && rest > 0 && tally.guessed_wakes == 0 &&
         std::isfinite(tally.min_sleep_s) && tally.min_sleep_s >= tally.max_awake_s && 10 * slow_otherwise.hit <= rest;
}

std::optional<Idle> waits_cluster_after(const Tally& tally) {
  const Contrast after_long = waits_after(tally, Idle::long_enough);
  const Contrast after_any = waits_after(tally, Idle::brief);
  if (is_ordinary_wait(tally, after_any.with.mean_hit_ms())) return std::nullopt;

  const Rate& brief = tally.waits[static_cast<std::size_t>(Idle::brief)];
  if (brief.hit >= 3 && brief.share() >= 0.25 && brief.mean_hit_ms() >= 2 * min_spin_up_ms &&
      (clusters(after_any, 8, 0.001) || never_otherwise(after_any))) {
    return Idle::brief;
  }
  const Rate& wakes = after_long.with;
  const bool enough = wakes.hit >= 2 || (wakes.mean_hit_ms() >= clear_wake_ms && tally.guessed_wakes == 0);
  if ((enough && clusters(after_long)) || never_otherwise(after_long)) return Idle::long_enough;
  return only_after_the_longest_pauses(tally) ? std::optional(Idle::moment) : std::nullopt;
}

Cause cause_of(Phase phase) {
  switch (phase) {
    case Phase::access:
    case Phase::stat:
    case Phase::open:
      return Cause::metadata;
    case Phase::first_read:
    case Phase::read_rest:
    case Phase::cold_upstream:
      return Cause::storage;
    case Phase::upstream:
      return Cause::upstream;
    case Phase::queue:
      return Cause::browser_queue;
    case Phase::net_wait:
    case Phase::connect:
    case Phase::ttfb:
    case Phase::download:
      break;
  }
  return Cause::network;
}

bool is_on_the_storage(Cause cause) {
  return cause == Cause::storage || cause == Cause::metadata || cause == Cause::scan;
}

/// Any system has a slow load now and then. It takes more than one in fifty, or several very long ones, to matter.
/// Among a handful, two are several.
bool more_than_outliers(const Rate& slow) {
  const auto all = static_cast<double>(slow.all);
  const std::uint64_t several = slow.all < enough_observations ? 2 : 6;
  return static_cast<double>(slow.hit) >= 2 + all / 50 || (slow.hit >= several && slow.hit_ms >= 100 * all);
}

/// Of the slow time. Less is not worth a user's attention while the first cause stands.
constexpr double min_second_share = 0.15;

void name_causes(Judgement& judgement) {
  const std::vector<Cause> causes = judgement.blame.causes();
  if (causes.empty()) return;
  judgement.cause = causes[0];
  judgement.second.reset();
  if (causes.size() > 1 && judgement.blame.share(causes[1]) >= min_second_share) judgement.second = causes[1];
}

void blame_and_name(Judgement& judgement) {
  judgement.blame = Blame(judgement.tally);
  if (neighbour_is_slow_by_itself(judgement.findings)) judgement.blame.move(Cause::storage, Cause::upstream);
  name_causes(judgement);
}

/// The slow reads of probes and read-ahead, which nobody waited for, must not outweigh a wake-up that someone did.
void put_wake_up_first(Judgement& judgement) {
  const double waking_ms = judgement.blame.wakes().with.hit_ms;
  const double waited_ms = judgement.findings.loads.slow.hit_ms + judgement.findings.neighbours.hit_ms;
  if (judgement.cause == Cause::standby || 2 * waking_ms < waited_ms) return;
  judgement.second = std::exchange(judgement.cause, Cause::standby);
}

Judgement judge_speed(const Findings& findings) {
  constexpr std::uint64_t enough_quick_reads = 5;
  Judgement judgement{.findings = findings, .tally = findings.loads};
  const Tally with_samples = Tally(findings.loads) += findings.samples;
  const bool is_plenty = findings.observations() >= enough_observations;
  const bool is_a_chapter = findings.is_recent && findings.observations() >= enough_recent_observations;
  const std::optional<Idle> standby = standby_after(with_samples);
  const bool reader_woke_disks = standby && with_samples.awaited_after >= *standby;
  if (!is_plenty && !is_a_chapter && findings.neighbours.all == 0 && !reader_woke_disks) return judgement;
  judgement.cause = Cause::none;
  blame_and_name(judgement);
  if (is_real(judgement.cause)) return judgement;

  // Read-ahead makes the other reads quick, so its own outweigh them.
  const Rate own_reads = findings.batches + findings.probes;
  if (!reader_woke_disks) {
    // Where the storage is slow as a rule, a page that waited for it is no outlier, however many quick ones follow.
    const Cause greatest = judgement.blame.greatest();
    if (own_reads.share() >= 0.5 && judgement.blame.cost(greatest).ms > 0 && is_on_the_storage(greatest))
      judgement.cause = greatest;
    const bool has_no_samples = findings.samples.slow.all + findings.neighbours.all + findings.failed_probes == 0;
    const std::uint64_t enough_loads = has_no_samples ? enough_recent_observations : enough_observations;
    if (is_real(judgement.cause) || findings.loads.slow.all >= enough_loads) return judgement;
  }

  judgement.from_samples = true;
  judgement.tally = with_samples;
  blame_and_name(judgement);
  if (reader_woke_disks) put_wake_up_first(judgement);
  if (is_real(judgement.cause)) return judgement;
  if (own_reads.share() >= 0.5 && (judgement.tally.slow.hit >= 2 || own_reads.hit == own_reads.all)) {
    judgement.cause = judgement.blame.greatest();
    return judgement;
  }
  if (findings.failed_probes >= std::max<std::uint64_t>(3, findings.probes.all)) judgement.cause = Cause::storage;
  // Where a few reads include a slow one, that is no outlier yet.
  const std::uint64_t reads = findings.observations() + findings.neighbours.all;
  if (!is_plenty && reads < enough_quick_reads * (1 + judgement.tally.slow.hit))
    judgement.cause = Cause::insufficient_data;
  return judgement;
}

/// A 404, or an error in some other call to a service, is common enough to count only where few pages arrive.
bool pages_are_failing(const Findings& found) {
  const std::uint64_t errors = found.failed_loads, doubtful = found.refused_loads + found.failed_calls;
  const std::uint64_t loads = found.all_loads(), arrived = loads - errors - found.refused_loads;
  if (found.failed_batches >= 3 && found.failed_batches > found.batches.all + found.neighbours.all + arrived)
    return true;
  return (errors >= 3 && 20 * errors >= loads) || errors > arrived || (doubtful >= 3 && errors + doubtful > arrived);
}

/// Once more reads in a row have gone well than luck explains, at the rate at which they went badly.
bool is_over(const Spell& spell) {
  return spell.clear_since >= 3 && chance_of({spell.during, {.all = spell.clear_since}}) <= 0.02;
}

}  // namespace

std::optional<Spell> past_trouble(const Judgement& judgement) {
  const auto spell_of = [&found = judgement.findings](Cause cause) {
    if (cause == Cause::standby) return Spell{};  // The disks will sleep again.
    return !is_real(cause) ? found.failures : is_on_the_storage(cause) ? found.slow_storage : found.slow_loads;
  };
  const Spell spell = spell_of(judgement.cause);
  const bool all_is_over = is_over(spell) && is_over(spell_of(judgement.second.value_or(judgement.cause)));
  return all_is_over ? std::optional(spell) : std::nullopt;
}

double chance_of(const Contrast& contrast) {
  const Rate both = contrast.with + contrast.without;
  const auto all = static_cast<double>(both.all), hits = static_cast<double>(both.hit);
  const auto drawn = static_cast<double>(contrast.with.all);
  double chance = 0;
  for (std::uint64_t count = contrast.with.hit; count <= std::min(both.hit, contrast.with.all); ++count) {
    const auto k = static_cast<double>(count);
    const double term = std::exp(log_choose(hits, k) + log_choose(all - hits, drawn - k) - log_choose(all, drawn));
    chance += term;
    if (k * all > hits * drawn && term <= chance * 1e-9) break;
  }
  return std::min(chance, 1.0);
}

std::optional<Idle> standby_after(const Tally& tally) {
  if (const std::optional<Idle> shortest = waits_cluster_after(tally)) return shortest;
  for (const Idle shortest : {Idle::moment, Idle::long_enough}) {
    if (reader_waited_after(tally, shortest)) return shortest;
  }
  return std::nullopt;
}

bool neighbour_is_slow_by_itself(const Findings& findings) {
  const Rate& reads = findings.neighbours;
  return reads.hit >= 5 && reads.share() >= 0.8 && findings.batches.hit + findings.probes.hit == 0 &&
         4 * findings.quickest_page_ms < reads.mean_hit_ms();
}

Blame::Blame(const Tally& tally) : slow_(tally.slow) {
  const bool loop = loop_is_to_blame(tally.lag), scan = clusters(tally.scan);
  const std::optional<Idle> standby = standby_after(tally);
  if (standby) wakes_ = waits_after(tally, *standby);
  const auto culprit = [&](Suspects present, Phase phase) {
    if (loop && present.lag) return Cause::event_loop;
    if (standby && present.idle >= *standby) return Cause::standby;
    return scan && present.scan ? Cause::scan : cause_of(phase);
  };
  for (std::size_t i = 0; i < Suspects::combinations; ++i) {
    for (const Phase phase : all_phases) {
      costs_[static_cast<std::size_t>(culprit(Suspects::at(i), phase))][phase] += tally.costs[i][phase];
    }
  }
}

Blame& Blame::operator+=(const Blame& other) {
  for (std::size_t i = 0; i < costs_.size(); ++i) {
    for (const Phase phase : all_phases) costs_[i][phase] += other.costs_[i][phase];
  }
  slow_ += other.slow_;
  wakes_ += other.wakes_;
  return *this;
}

void Blame::move(Cause from, Cause to) {
  const ByPhase<Cost> moved = std::exchange(costs_[static_cast<std::size_t>(from)], {});
  for (const Phase phase : all_phases) costs_[static_cast<std::size_t>(to)][phase] += moved[phase];
}

double Blame::share(Cause cause) const {
  double all_ms = 0;
  for (const Cause any : real_causes) all_ms += cost(any).ms;
  return all_ms == 0 ? 0 : cost(cause).ms / all_ms;
}

Phase Blame::phase(Cause cause) const {
  return std::ranges::max(all_phases, {},
                          [&](Phase phase) { return costs_[static_cast<std::size_t>(cause)][phase].ms; });
}

Cause Blame::greatest() const {
  return std::ranges::max(real_causes, {}, [&](Cause cause) { return cost(cause).ms; });
}

std::vector<Cause> Blame::causes() const {
  std::vector<Cause> ranked(real_causes.begin(), real_causes.end());
  std::ranges::sort(ranked, {}, [&](Cause cause) { return std::pair(-cost(cause).ms, cause); });
  const bool widespread = more_than_outliers(slow_);
  std::erase_if(ranked, [&](Cause cause) {
    // Standby is a handful of loads by its nature. The other two suspects are no outliers either, once they cluster.
    if (cause == Cause::standby) return cost(cause).ms == 0;
    if (!widespread)
      return cause != greatest() || cost(cause).loads < 4.5 || (cause != Cause::scan && cause != Cause::event_loop);
    // One phone that fell asleep in mid-download must not outweigh everything else.
    return cost(cause).loads < std::max(2.5, static_cast<double>(slow_.hit) / 20);
  });
  if (ranked.empty() && widespread) ranked.push_back(greatest());
  return ranked;
}

Judgement judge(const Findings& findings) {
  Judgement judgement = judge_speed(findings);
  // Pages that fail by timing out have a cause.
  const bool is_explained = is_real(judgement.cause) && findings.quick_failures <= judgement.tally.slow.hit;
  // In the recent past, what is slow now comes before failures that are over.
  const bool is_superseded = findings.is_recent && is_real(judgement.cause) && is_over(findings.failures);
  if (pages_are_failing(findings) && !is_explained && !is_superseded) {
    judgement.cause = Cause::failing;
    judgement.second.reset();
  }
  return judgement;
}

Judgement judge(std::span<const Origin> origins) {
  Findings all;
  std::vector<Judgement> troubled;
  for (const Origin& origin : origins) {
    all += origin.findings;
    Judgement own = judge(origin.findings);
    own.origin = &origin;
    if (own.cause == Cause::failing && own.findings.failed_loads > 0) return own;
    if (is_real(own.cause)) troubled.push_back(own);
  }
  if (troubled.empty()) return judge(all);
  // Pages that people waited for count before probes that nobody did.
  if (!std::ranges::all_of(troubled, &Judgement::from_samples))
    std::erase_if(troubled, [](const Judgement& one) { return one.from_samples; });
  if (troubled.size() == 1) return troubled.front();

  Judgement together{.cause = troubled.front().cause};
  for (const Judgement& one : troubled) together.blame += one.blame;
  name_causes(together);
  Judgement worst =
      std::ranges::max(troubled, {}, [&](const Judgement& one) { return one.blame.cost(together.cause).ms; });
  worst.cause = together.cause;
  worst.second = together.second;
  worst.blame = together.blame;
  return worst;
}

}  // namespace pagewarm::verdict
