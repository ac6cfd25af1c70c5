#pragma once

#include <cstddef>
#include <string>
#include <vector>

// From what the rounds measured to a table.
namespace pagewarm::race {

/// One figure, as each round measured it.
using Samples = std::vector<double>;

/// The order in which `count` contenders run in this round. Each round starts with the next of them.
[[nodiscard]] std::vector<std::size_t> running_order(std::size_t count, std::size_t round);

/// Round by round, so that a drift of the machine cancels out.
[[nodiscard]] Samples ratios(const Samples& dividends, const Samples& divisors);

/// Three significant digits, but every whole one and at most three decimals: "38,147", "21.2", "0.081".
[[nodiscard]] std::string number_text(double value);

/// The median, and the range unless both its ends read the same: "21.2 (20.9–22.0)". Empty for no samples.
[[nodiscard]] std::string figure_text(const Samples& samples);

using Row = std::vector<std::string>;

/// The first row is the heading. The first `labels` columns hold words, and the others figures, which align right.
[[nodiscard]] std::string markdown_table(const std::vector<Row>& rows, std::size_t labels);

}  // namespace pagewarm::race
