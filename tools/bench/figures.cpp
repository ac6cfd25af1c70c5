#include "tools/bench/figures.h"

#include <algorithm>
#include <functional>
#include <initializer_list>
#include <optional>
#include <string>

namespace pagewarm::bench {
namespace {

struct Column {
  const char* name;
  double Spread::* value;
};

constexpr Column p50{"p50", &Spread::p50}, p95{"p95", &Spread::p95}, p99{"p99", &Spread::p99};
constexpr Column worst{"max", &Spread::max}, mean{"mean", &Spread::mean};

std::vector<const Leg*> legs_that_count(std::span<const Round> rounds, bool read_ahead) {
  std::vector<const Leg*> legs;
  for (const Round& round : rounds) {
    for (const Leg& leg : round.legs) {
      if (round.set_aside.empty() && leg.read_ahead == read_ahead) legs.push_back(&leg);
    }
  }
  return legs;
}

std::vector<compare::Figure> time_figures(std::span<const Leg* const> legs, std::optional<Spread> Leg::* phase,
                                          std::initializer_list<Column> columns) {
  std::vector<compare::Figure> figures;
  for (const Column& column : columns) {
    std::vector<double> samples;
    for (const Leg* leg : legs) {
      if (leg->*phase) samples.push_back(*(leg->*phase).*column.value);
    }
    if (samples.empty()) break;
    const bool is_maximum = column.value == worst.value;
    figures.push_back(compare::figure_over(column.name, samples, !is_maximum));
    if (is_maximum) figures.back().value = figures.back().high;
  }
  return figures;
}

std::vector<compare::Figure> per_page(std::span<const Leg* const> legs, std::optional<double> Leg::* count,
                                      double unit) {
  std::vector<double> samples;
  for (const Leg* leg : legs) {
    if (leg->*count) samples.push_back(*(leg->*count) / unit);
  }
  if (samples.empty()) return {};
  return {compare::figure_over("mean", samples)};
}

}  // namespace

std::vector<compare::Row> rows_of(std::span<const Round> rounds, bool read_ahead, std::string_view scenario) {
  const std::vector<const Leg*> legs = legs_that_count(rounds, read_ahead);
  const std::string name(scenario);
  std::vector<compare::Row> rows{
      {name, "wait", "ms", time_figures(legs, &Leg::wait, {mean, p50, p95, p99, worst})},
      {name, "firstPage", "ms", time_figures(legs, &Leg::first_page, {p50, worst})},
      {name, "ttfb", "ms", time_figures(legs, &Leg::ttfb, {p50, p95, p99, worst})},
      {name, "total", "ms", time_figures(legs, &Leg::total, {p50, p95, p99, worst})},
      {name, "floor", "ms", time_figures(legs, &Leg::floor, {p50, worst})},
      {name, "readsPerPage", "", per_page(legs, &Leg::reads_per_page, 1)},
      {name, "bytesPerPage", "KB", per_page(legs, &Leg::bytes_per_page, 1024)},
  };
  std::erase_if(rows, [](const compare::Row& row) { return row.figures.empty(); });
  return rows;
}

compare::Row machine_row(std::span<const Round> rounds) {
  std::vector<double> loads, cpus;
  for (const Round& round : rounds) {
    if (!round.set_aside.empty()) continue;
    loads.push_back(round.load.average);
    if (round.load.cpu) cpus.push_back(*round.load.cpu);
  }
  compare::Row row{"machine", "load", "", {compare::figure_over("average", loads, false)}};
  if (!cpus.empty()) row.figures.push_back(compare::figure_over("cpu", cpus, false));
  return row;
}

const compare::Row* row_in(std::span<const compare::Row> rows, std::string_view scenario, std::string_view phase) {
  const auto found = std::ranges::find_if(
      rows, [&](const compare::Row& row) { return row.scenario == scenario && row.phase == phase; });
  return found == rows.end() ? nullptr : &*found;
}

const compare::Figure* figure_in(const compare::Row* row, std::string_view column) {
  if (row == nullptr) return nullptr;
  const auto found = std::ranges::find(row->figures, column, &compare::Figure::column);
  return found == row->figures.end() ? nullptr : &*found;
}

}  // namespace pagewarm::bench
