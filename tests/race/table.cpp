#include "tests/race/table.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <functional>

#include "base/numbers.h"
#include "tools/bench/report.h"

namespace pagewarm::race {
namespace {

std::string cell_text(const Samples& samples) {
  if (samples.empty()) return "";
  const compare::Figure figure = compare::figure_over("", samples);
  if (figure.low == figure.high && figure.value == std::round(figure.value))
    return count_text(std::llround(figure.value));
  return figure_text(figure.value) +
         (figure_text(figure.low) == figure_text(figure.high) ? "" : bench::range_text(figure));
}

}  // namespace

Samples ratios(const Samples& dividends, const Samples& divisors) {
  Samples quotients;
  std::ranges::transform(dividends, divisors, std::back_inserter(quotients), std::divides());
  return quotients;
}

void Table::Row::add(std::initializer_list<double> samples) {
  for (auto cell = cells.begin(); const double sample : samples) cell++->push_back(sample);
  std::fputs(fmt::format("{}: {:.5g}\n", fmt::join(labels, ", "), fmt::join(samples, ", ")).c_str(), stderr);
}

Table::Row& Table::add_row(std::vector<std::string> labels) {
  return rows.emplace_back(Row{std::move(labels), std::vector<Samples>(figures_.size())});
}

std::string Table::markdown() const {
  std::string text = fmt::format("| {} | {} |\n|", fmt::join(labels_, " | "), fmt::join(figures_, " | "));
  for (std::size_t column = 0; column < labels_.size() + figures_.size(); ++column) {
    text += column < labels_.size() ? "---|" : "--:|";
  }
  for (std::string group; const Row& row : rows) {
    std::vector<std::string> cells = row.labels;
    if (std::exchange(group, cells.front()) == cells.front()) cells.front().clear();
    std::ranges::transform(row.cells, std::back_inserter(cells), cell_text);
    text += "\n|";
    for (const std::string& cell : cells) text += cell.empty() ? " |" : fmt::format(" {} |", cell);
  }
  return text + '\n';
}

}  // namespace pagewarm::race
