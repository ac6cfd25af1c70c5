#include "readahead/naming/reading_order.h"

#include <algorithm>
#include <iterator>
#include <map>
#include <numeric>
#include <set>
#include <string>

#include "base/text.h"
#include "readahead/naming/chapter_order.h"
#include "readahead/naming/file_names.h"
#include "readahead/naming/sort_key.h"
#include "readahead/naming/tokenizer.h"

namespace pagewarm::naming {
namespace {

Rank page_rank(const Tokens& tokens, std::size_t at) {
  const Token& token = tokens[at];
  // These words name a place only for a page, and only as its whole name.
  const std::string_view whole = tokens.size() == 1 ? std::string_view(token.text) : "";
  if (token.meaning == Meaning::cover || whole == "front" || whole == "fc") return Rank::cover;
  if (token.meaning == Meaning::credits || whole == "back" || whole == "bc") return Rank::back;
  if (whole == "title" || whole == "contents" || whole == "toc" || whole == "ifc") return Rank::front;
  // People pick these marks because a file manager sorts them first.
  const bool front_matter = at == 0 && (token.kind == Token::Kind::roman || token.gap.find_first_of("!_#+@-~") == 0);
  return front_matter ? Rank::front : rank_of(tokens, at);
}

std::string page_key(const Tokens& tokens) {
  std::string key;
  for (std::size_t at = 0; at < tokens.size(); ++at) append_token(key, page_rank(tokens, at), tokens[at]);
  return key;
}

/// Finds double pages whose numbers are run together: "0304" between "02" and "05", but not between "0303" and "0305".
class JoinedSpreads {
 public:
  void observe(const Tokens& tokens, std::size_t position) {
    for (std::size_t at = 0; at < tokens.size(); ++at) {
      const std::string_view digits = tokens[at].text;
      const std::size_t half = digits.size() / 2;
      const auto value = parse_number<std::uint32_t>(digits);
      if (tokens[at].kind != Token::Kind::digits || !value) continue;
      seen_.emplace(digits.size(), *value);
      // An odd length is a step to one more digit, as in "910".
      if (digits.size() < 3 || (digits.size() % 2 != 0 && digits[half] == '0')) continue;
      if (*parse_number<int>(digits.substr(0, half)) + 1 == parse_number<int>(digits.substr(half))) {
        candidates_.push_back({position, at, digits.size(), *value});
      }
    }
  }

  /// Gives each the key of its first page.
  void apply(const Tokenizer& tokenizer, std::span<const std::string_view> names, std::span<std::string> keys) const {
    for (const auto& [position, token, width, value] : candidates_) {
      const auto single = seen_.lower_bound({width / 2, 0});
      if (single->first != width / 2 || seen_.contains({width, value - 1}) || seen_.contains({width, value + 1}))
        continue;
      Tokens tokens = tokenizer.read(names[position]);
      tokens[token].text.resize(width / 2);
      keys[position] = page_key(tokens);
    }
  }

 private:
  struct Candidate {
    std::size_t position, token, width;
    std::uint32_t value;
  };

  std::set<std::pair<std::size_t, std::uint32_t>> seen_;  ///< Each number's digits and value.
  std::vector<Candidate> candidates_;
};

/// Notices one count that goes on while the words before it change, as in "scan1, img2, 3" and "Ch.1 p9, Chapter 2 p1".
/// In "a1, a2, b1" those words matter.
class OneCount {
 public:
  void observe(const Tokens& tokens, std::size_t position) {
    const auto number = std::ranges::find_if(tokens, &Token::is_number);
    if (broken_ || number == tokens.end() || std::any_of(tokens.begin(), number, std::mem_fn(&Token::is_place))) return;
    const std::string start = natural_key({tokens.begin(), number});
    broken_ = start_of_.try_emplace(number_of(*number), start).first->second != start;
    counts_chapters_ &= number != tokens.begin() && std::prev(number)->meaning == Meaning::chapter;
    starts_.emplace_back(position, start.size());
  }

  /// If there is one, takes those words off the keys.
  void apply(std::span<std::string> keys) const {
    const auto differ = [](const auto& a, const auto& b) { return a.second != b.second; };
    if (broken_ || starts_.size() * 2 <= keys.size()) return;
    if (std::ranges::adjacent_find(start_of_, differ) == start_of_.end()) return;
    const double span = start_of_.rbegin()->first.value - start_of_.begin()->first.value;
    const bool gapless = start_of_.size() == starts_.size() && span < static_cast<double>(starts_.size());
    if (!gapless && !counts_chapters_) return;
    for (const auto& [position, length] : starts_) keys[position].erase(0, length);
  }

 private:
  std::map<Number, std::string> start_of_;
  std::vector<std::pair<std::size_t, std::size_t>> starts_;  ///< Each key's position, and the length of its start.
  bool counts_chapters_ = true, broken_ = false;
};

std::vector<std::string> page_keys(std::span<const std::string_view> names) {
  const Tokenizer tokenizer(names);
  JoinedSpreads spreads;
  OneCount count;
  std::vector<std::string> keys(names.size());
  for (std::size_t position = 0; position < names.size(); ++position) {
    Tokens tokens = tokenizer.read(names[position]);
    if (is_artwork_name(names[position])) tokens.front().meaning = Meaning::cover;
    keys[position] = page_key(tokens);
    spreads.observe(tokens, position);
    count.observe(tokens, position);
  }
  spreads.apply(tokenizer, names, keys);
  count.apply(keys);
  return keys;
}

/// Orders paths that share their first `start` bytes by their next segment: subfolders as chapters are, and each one's
/// pages together. It frees `positions`, so that a deep archive does not hold a copy for every level.
void append_in_order(std::span<const std::string_view> paths, std::vector<std::size_t> positions, std::size_t start,
                     std::size_t levels_left, std::vector<std::size_t>& ordered) {
  if (positions.size() == 1) return ordered.push_back(positions.front());
  std::map<std::string_view, std::vector<std::size_t>> folders;
  std::vector<std::size_t> loose;
  std::vector<std::string_view> loose_names, folder_names;
  for (const std::size_t position : std::exchange(positions, {})) {
    const std::string_view rest = paths[position].substr(start);
    const bool is_loose = levels_left == 0 || rest.find('/') == std::string_view::npos;
    (is_loose ? loose : folders[rest.substr(0, rest.find('/'))]).push_back(position);
    if (is_loose) loose_names.push_back(rest);
  }
  folder_names.reserve(folders.size());
  for (const auto& [name, inside] : folders) folder_names.push_back(name);
  // Loose pages go between the folders, where their names fall.
  const std::vector<std::string> keys = page_keys(loose_names);
  const std::vector<std::string> folder_keys = page_keys(keys.empty() ? std::span<std::string_view>() : folder_names);
  const std::vector<std::size_t> loose_order = sorted_positions(loose_names, [&](std::size_t at) { return keys[at]; });
  auto next = loose_order.begin();
  for (const std::size_t folder : order_chapters(folder_names).positions) {
    while (next != loose_order.end() && keys[*next] <= folder_keys[folder]) ordered.push_back(loose[*next++]);
    const std::string_view name = folder_names[folder];
    append_in_order(paths, std::move(folders.at(name)), start + name.size() + 1, levels_left - 1, ordered);
  }
  while (next != loose_order.end()) ordered.push_back(loose[*next++]);
}

}  // namespace

std::vector<std::size_t> reading_order(std::span<const std::string_view> names, Names kind) {
  constexpr std::size_t max_levels = 64;
  if (kind == Names::chapters) return order_chapters(names).positions;
  if (kind == Names::titles) {
    const Tokenizer tokenizer(names);
    return sorted_positions(names, [&](std::size_t at) { return natural_key(tokenizer.read(names[at])); });
  }
  std::vector<std::size_t> positions(names.size()), ordered;
  std::iota(positions.begin(), positions.end(), std::size_t{0});
  append_in_order(names, std::move(positions), 0, max_levels, ordered);
  return ordered;
}

}  // namespace pagewarm::naming
