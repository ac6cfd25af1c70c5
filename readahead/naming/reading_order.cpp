#include "readahead/naming/reading_order.h"

#include <algorithm>
#include <functional>
#include <iterator>
#include <map>
#include <set>
#include <string>
#include <utility>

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

/// Pages, by what is left of their paths and their positions in the caller's list.
struct Pages {
  std::vector<std::string_view> names;
  std::vector<std::size_t> positions;

  void add(std::string_view name, std::size_t position) {
    names.push_back(name);
    positions.push_back(position);
  }
};

/// What one folder of an archive holds.
struct Contents {
  Pages loose;
  std::map<std::string_view, Pages> folders;
};

/// Takes `pages`, so that a deep archive does not hold a copy of them for every level.
Contents split_first_segment(Pages&& pages, bool too_deep) {
  const Pages taken = std::move(pages);
  Contents contents;
  for (std::size_t at = 0; at < taken.names.size(); ++at) {
    const std::string_view path = taken.names[at];
    const std::size_t slash = too_deep ? std::string_view::npos : path.find('/');
    if (slash == std::string_view::npos) {
      contents.loose.add(path, taken.positions[at]);
    } else {
      contents.folders[path.substr(0, slash)].add(path.substr(slash + 1), taken.positions[at]);
    }
  }
  return contents;
}

void append_in_order(Pages&& pages, std::size_t depth, std::vector<std::size_t>& ordered) {
  if (pages.positions.size() == 1) return ordered.push_back(pages.positions.front());
  constexpr std::size_t deepest = 64;
  auto [loose, folders] = split_first_segment(std::move(pages), depth == deepest);
  if (loose.names.empty() && folders.size() == 1)
    return append_in_order(std::move(folders.begin()->second), depth + 1, ordered);

  std::vector<std::string_view> folder_names;
  folder_names.reserve(folders.size());
  for (const auto& [name, inside] : folders) folder_names.push_back(name);
  // Loose pages go between the folders, where their names fall.
  const std::vector<std::string> keys = page_keys(loose.names);
  const std::vector<std::string> folder_keys = page_keys(keys.empty() ? std::span<std::string_view>() : folder_names);
  const std::vector<std::size_t> loose_order = sorted_positions(keys, loose.names);
  auto next = loose_order.begin();
  for (const std::size_t folder : order_chapters(folder_names).positions) {
    while (next != loose_order.end() && keys[*next] <= folder_keys[folder]) ordered.push_back(loose.positions[*next++]);
    append_in_order(std::move(folders.at(folder_names[folder])), depth + 1, ordered);
  }
  while (next != loose_order.end()) ordered.push_back(loose.positions[*next++]);
}

/// Paths are ordered a segment at a time: subfolders as chapters are, and each one's pages together.
std::vector<std::size_t> order_pages(std::span<const std::string_view> paths) {
  Pages pages;
  for (std::size_t position = 0; position < paths.size(); ++position) pages.add(paths[position], position);
  std::vector<std::size_t> ordered;
  ordered.reserve(paths.size());
  append_in_order(std::move(pages), 0, ordered);
  return ordered;
}

std::vector<std::size_t> order_titles(std::span<const std::string_view> names) {
  const Tokenizer tokenizer(names);
  std::vector<std::string> keys;
  keys.reserve(names.size());
  for (const std::string_view name : names) keys.push_back(natural_key(tokenizer.read(name)));
  return sorted_positions(keys, names);
}

}  // namespace

std::vector<std::size_t> reading_order(std::span<const std::string_view> names, Names kind) {
  if (kind == Names::titles) return order_titles(names);
  return kind == Names::pages ? order_pages(names) : order_chapters(names).positions;
}

}  // namespace pagewarm::naming
