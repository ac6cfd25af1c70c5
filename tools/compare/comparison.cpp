#include "tools/compare/comparison.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>
#include <set>
#include <utility>

#include "base/escape.h"

namespace pagewarm::compare {
namespace {

/// How often an unchanged system may show any established row.
constexpr double false_alarm_rate = 1.0 / 20;

/// A figure on both sides. Either may be missing.
struct Pair {
  const Row* row;
  const Figure* before;
  const Figure* after;
};

const Row* find_row(const Measurements& side, const Row& like) {
  const auto found = std::ranges::find_if(
      side.rows, [&](const Row& row) { return row.scenario == like.scenario && row.phase == like.phase; });
  return found == side.rows.end() ? nullptr : &*found;
}

const Figure* find_figure(const Row* row, const std::string& column) {
  if (row == nullptr) return nullptr;
  const auto found = std::ranges::find(row->figures, column, &Figure::column);
  return found == row->figures.end() ? nullptr : &*found;
}

std::vector<Pair> pair_up(const Measurements& baseline, const Measurements& current) {
  std::vector<Pair> pairs;
  for (const Row& row : current.rows) {
    const Row* old = find_row(baseline, row);
    for (const Figure& figure : row.figures) pairs.push_back({&row, find_figure(old, figure.column), &figure});
  }
  for (const Row& row : baseline.rows) {
    const Row* now = find_row(current, row);
    for (const Figure& figure : row.figures) {
      if (find_figure(now, figure.column) == nullptr) pairs.push_back({&row, &figure, nullptr});
    }
  }
  return pairs;
}

std::vector<std::string> only_in(const Measurements& side, const Measurements& other) {
  std::vector<std::string> names;
  for (const Row& row : side.rows) {
    if (find_row(other, row) == nullptr) names.push_back(row.scenario + "/" + row.phase);
  }
  return names;
}

std::vector<MetaDifference> meta_differences(const Measurements& baseline, const Measurements& current) {
  std::map<std::string, MetaDifference> all;
  for (const auto& [name, value] : baseline.meta) all[name].before = value;
  for (const auto& [name, value] : current.meta) all[name].after = value;
  std::vector<MetaDifference> different;
  for (const auto& [name, sides] : all) {
    if (sides.before != sides.after) different.push_back({name, sides.before, sides.after});
  }
  return different;
}

/// With nothing changed, every ordering of n + m samples is as likely as any other, and two of them part the ranges.
double chance_apart(std::size_t n, std::size_t m) {
  const auto [fewer, more] = std::minmax(n, m);
  double chance = 2;
  for (std::size_t i = 1; i <= fewer && chance > 0; ++i) {
    chance *= static_cast<double>(i) / (static_cast<double>(more) + static_cast<double>(i));
  }
  return chance;
}

bool is_evidence(const Pair& pair) { return pair.before->evidence && pair.after->evidence; }
bool has_ranges(const Pair& pair) { return pair.before->samples >= 2 && pair.after->samples >= 2; }

/// Each figure's chance of parting by luck, counted by value.
std::map<double, std::size_t> chances_of(const std::vector<Pair>& pairs) {
  std::map<double, std::size_t> chances;
  for (const Pair& pair : pairs) {
    if (pair.before == nullptr || pair.after == nullptr || !is_evidence(pair) || !has_ranges(pair)) continue;
    ++chances[chance_apart(pair.before->samples, pair.after->samples)];
  }
  return chances;
}

/// The greatest chance that a figure may have and still count. The best-sampled figures are admitted until their
/// chances add up to the rate. That depends on sample counts alone, so the bound holds whatever the values are.
double chance_allowed(const std::map<double, std::size_t>& chances) {
  double spent = 0, allowed = -1;
  for (const auto& [chance, figures] : chances) {
    spent += chance * static_cast<double>(figures);
    if (spent > false_alarm_rate) break;
    allowed = chance;
  }
  return allowed;
}

std::size_t samples_needed(const std::map<double, std::size_t>& chances) {
  std::size_t figures = 0, samples = 2;
  for (const auto& entry : chances) figures += entry.second;
  while (chance_apart(samples, samples) * static_cast<double>(figures) > false_alarm_rate) ++samples;
  return samples;
}

std::string range_of(const Figure* figure) {
  if (figure == nullptr) return "missing";
  return fmt::format("{:.5g} to {:.5g} (n={})", figure->low, figure->high, figure->samples);
}

/// The distance between the ranges, signed; nothing if they touch.
std::optional<double> gap_between(const Figure& before, const Figure& after) {
  if (after.low > before.high) return after.low - before.high;
  if (after.high < before.low) return after.high - before.low;
  return std::nullopt;
}

Verdict verdict_on(const Pair& pair, double allowed) {
  if (pair.before == nullptr || pair.after == nullptr) return Verdict::not_measured;
  if (!is_evidence(pair)) return Verdict::not_evidence;
  if (!has_ranges(pair)) return Verdict::not_measured;
  if (pair.before->value == pair.after->value) return Verdict::unchanged;
  const bool enough = chance_apart(pair.before->samples, pair.after->samples) <= allowed;
  return enough && gap_between(*pair.before, *pair.after) ? Verdict::established : Verdict::not_established;
}

Change change_of(const Pair& pair, double allowed) {
  Change change{.scenario = pair.row->scenario,
                .phase = pair.row->phase,
                .column = (pair.after != nullptr ? pair.after : pair.before)->column,
                .unit = pair.row->unit,
                .verdict = verdict_on(pair, allowed),
                .note = fmt::format("before {}, after {}", range_of(pair.before), range_of(pair.after))};
  if (pair.before != nullptr) change.before = pair.before->value;
  if (pair.after != nullptr) change.after = pair.after->value;
  if (change.verdict == Verdict::unchanged) change.delta = 0;
  if (change.verdict == Verdict::established) change.delta = gap_between(*pair.before, *pair.after);
  if (change.delta && *change.before != 0) change.percent = 100 * *change.delta / std::abs(*change.before);
  return change;
}

}  // namespace

Figure figure_over(std::string column, std::span<const double> samples, bool evidence) {
  std::vector<double> sorted(samples.begin(), samples.end());
  std::ranges::sort(sorted);
  return {.column = std::move(column),
          .value = std::midpoint(sorted[(sorted.size() - 1) / 2], sorted[sorted.size() / 2]),
          .low = sorted.front(),
          .high = sorted.back(),
          .samples = sorted.size(),
          .evidence = evidence};
}

std::string_view name_of(Verdict verdict) {
  switch (verdict) {
    case Verdict::unchanged:
      return "unchanged";
    case Verdict::established:
      return "established";
    case Verdict::not_established:
      return "not-established";
    case Verdict::not_measured:
      return "not-measured";
    case Verdict::not_evidence:
      return "not-evidence";
  }
  return {};
}

Result<> check_keys(const Measurements& measurements) {
  std::set<std::pair<std::string_view, std::string_view>> keys;
  for (const Row& row : measurements.rows) {
    std::set<std::string_view> columns;
    for (const Figure& figure : row.figures) columns.insert(figure.column);
    if (!keys.emplace(row.scenario, row.phase).second || columns.size() != row.figures.size()) {
      return fail(Fault::invalid, fmt::format("duplicate key {}/{}: there is no telling which one to compare",
                                              printable(row.scenario), printable(row.phase)));
    }
  }
  return {};
}

Result<Diff> compare(const Measurements& baseline, const Measurements& current) {
  if (baseline.tool != current.tool) {
    return fail(Fault::invalid, fmt::format("cannot compare a {} report with a {} report: they share no figure",
                                            printable(baseline.tool), printable(current.tool)));
  }
  for (const Measurements* side : {&baseline, &current}) {
    if (auto checked = check_keys(*side); !checked) return fail(checked.error());
  }
  Diff diff{.only_in_baseline = only_in(baseline, current),
            .only_in_current = only_in(current, baseline),
            .meta_differences = meta_differences(baseline, current)};
  const std::vector<Pair> pairs = pair_up(baseline, current);
  const auto chances = chances_of(pairs);
  const double allowed = chance_allowed(chances);
  for (const Pair& pair : pairs) {
    Change& change = diff.rows.emplace_back(change_of(pair, allowed));
    if (change.verdict == Verdict::established) ++diff.established;
    if (change.verdict == Verdict::not_established && gap_between(*pair.before, *pair.after)) {
      change.note += ": apart, but on too few samples to rule out chance";
      diff.samples_needed = samples_needed(chances);
    }
  }
  return diff;
}

}  // namespace pagewarm::compare
