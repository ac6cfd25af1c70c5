#include "tests/race/figures.h"

#include <fmt/core.h>

#include <algorithm>
#include <iterator>

#include "tools/compare/comparison.h"

namespace pagewarm::race {
namespace {

std::string table_line(const Row& row) {
  std::string line = "|";
  for (const std::string& cell : row) line += cell.empty() ? " |" : fmt::format(" {} |", cell);
  return line + '\n';
}

}  // namespace

std::vector<std::size_t> running_order(std::size_t count, std::size_t round) {
  std::vector<std::size_t> order(count);
  for (std::size_t place = 0; place < count; ++place) order[place] = (round + place) % count;
  return order;
}

Samples ratios(const Samples& dividends, const Samples& divisors) {
  Samples quotients(dividends.size());
  for (std::size_t round = 0; round < dividends.size(); ++round) {
    quotients[round] = dividends[round] / divisors.at(round);
  }
  return quotients;
}

std::string number_text(double value) {
  if (value == 0) return "0";
  if (value < 0.9995) return fmt::format("{:.3f}", value);
  if (value < 9.995) return fmt::format("{:.2f}", value);
  if (value < 99.95) return fmt::format("{:.1f}", value);
  std::string digits = fmt::format("{:.0f}", value);
  for (auto at = std::ssize(digits) - 3; at > 0; at -= 3) digits.insert(at, ",");
  return digits;
}

std::string figure_text(const Samples& samples) {
  if (samples.empty()) return "";
  const compare::Figure figure = compare::figure_over("", samples);
  const std::string low = number_text(figure.low), high = number_text(figure.high);
  return low == high ? low : fmt::format("{} ({}–{})", number_text(figure.value), low, high);
}

std::string markdown_table(const std::vector<Row>& rows, std::size_t labels) {
  std::string text = table_line(rows.front()) + '|';
  for (std::size_t column = 0; column < rows.front().size(); ++column) text += column < labels ? "---|" : "--:|";
  text += '\n';
  for (std::size_t row = 1; row < rows.size(); ++row) text += table_line(rows[row]);
  return text;
}

}  // namespace pagewarm::race
