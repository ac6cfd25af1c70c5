#include "tools/bench/catalogue.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <fstream>
#include <map>
#include <memory>
#include <random>
#include <set>
#include <utility>

#include "base/escape.h"
#include "base/text.h"

namespace pagewarm::bench {
namespace {

constexpr std::size_t max_list_bytes = 64 << 20;

Result<std::string> text_of_list(const std::string& path) {
  std::ifstream file(path == "-" ? "/dev/stdin" : path, std::ios::binary);
  if (!file) return fail_errno(errno, "open it");
  std::string text;
  std::array<char, 1 << 16> chunk{};
  while (file.read(chunk.data(), chunk.size()) || file.gcount() > 0) {
    text.append(chunk.data(), file.gcount());
    if (text.size() > max_list_bytes) return fail(Fault::broken, "it is over 64 MB; a few hundred chapters are enough");
  }
  if (file.bad()) return fail_errno(errno, "read it");
  return text;
}

/// Encodes what a browser would: people paste addresses with spaces and accents in them.
Result<std::string> url_on(std::string_view line) {
  const std::string start = lower_ascii(line.substr(0, 8));
  if (!start.starts_with("http://") && !start.starts_with("https://")) {
    return fail(Fault::broken, "is not an http:// or https:// address");
  }
  const std::size_t host_end = line.find('/', start.size());
  if (line.find('@') < host_end) {
    return fail(Fault::broken, "holds a user name: give --user NAME --password-env VARIABLE instead");
  }
  std::string url;
  for (std::size_t at = 0; at < line.size(); ++at) {
    const auto byte = static_cast<unsigned char>(line[at]);
    const bool plain = at < host_end || (byte > ' ' && byte < 0x7f);
    url += plain ? std::string(1, line[at]) : fmt::format("%{:02X}", byte);
  }
  return url;
}

/// Each place's position in its folder, from the top down. Trails compare in reading order.
using Trail = std::vector<std::size_t>;

struct Drawn {
  Trail trail;
  SharedChapter chapter;
};

/// The next in the same folder, or the first in the next volume's.
bool may_follow(const Trail& earlier, const Trail& later) {
  const auto [from, to] = std::ranges::mismatch(earlier, later);
  if (from == earlier.end() || to == later.end() || *to != *from + 1) return false;
  const bool other_series = from == earlier.begin() && earlier.size() > 1;
  return !other_series && std::all_of(to + 1, later.end(), [](std::size_t position) { return position == 0; });
}

/// The part of the library that has been looked into, less what has been drawn.
class Walk {
 public:
  Walk(Catalogue& catalogue, const DrawOptions& options)
      : catalogue_(catalogue), options_(options), random_(options.seed) {}

  Result<Draw> run() {
    // Where few folders hold pages, as in a home folder named by mistake, the search has to end somewhere.
    const std::size_t max_listings = 1000 + 10 * options_.chapters * options_.in_a_row;
    Node top;
    while (drawn_.size() < options_.chapters && !top.is_spent() && draw_.listings < max_listings) {
      Trail trail;
      if (const Result<> walked = descend(top, trail); !walked) return fail(walked.error());
      if (options_.on_progress) options_.on_progress(drawn_.size());
    }
    put_later_chapters_first();
    for (Drawn& each : drawn_) draw_.chapters.push_back(std::move(each.chapter));
    return std::move(draw_);
  }

 private:
  struct Node {
    std::string key;
    std::size_t position = 0;
    bool listed = false;
    std::vector<Node> inside;

    [[nodiscard]] bool is_spent() const { return listed && inside.empty(); }
  };

  Result<> descend(Node& node, Trail& trail) {
    if (!node.listed) {
      if (Result<> listed = list_into(node, trail); !listed) return listed;
    }
    if (node.inside.empty()) return {};
    // A distribution would draw differently with each standard library.
    Node& chosen = node.inside[random_() % node.inside.size()];
    trail.push_back(chosen.position);
    Result<> walked = descend(chosen, trail);
    if (chosen.is_spent()) {
      std::swap(chosen, node.inside.back());
      node.inside.pop_back();
    }
    return walked;
  }

  Result<> list_into(Node& node, const Trail& trail) {
    node.listed = true;
    ++draw_.listings;
    Result<Catalogue::Place> place = catalogue_.list(node.key);
    if (!place) {
      if (trail.empty() || place.error().fault == Fault::timeout) return fail(place.error());
      if (draw_.unreadable++ == 0) draw_.first_problem = place.error().message;
    } else if (!place->pages.empty() && options_.in_a_row > 1) {
      return draw_row(node.key, std::move(place->pages), trail);
    } else if (!place->pages.empty()) {
      place->pages.resize(std::min(place->pages.size(), options_.pages));
      drawn_.push_back({trail, std::make_shared<const Chapter>(std::move(place->pages))});
    } else if (trail.size() < storage::max_depth) {
      for (std::string& key : place->inside) node.inside.push_back({std::move(key), node.inside.size()});
    }
    return {};
  }

  // The chapter after a row is taken too, since read-ahead will have warmed it.
  Result<> draw_row(std::string key, Chapter pages, const Trail& trail) {
    if (taken_.contains(key)) return {};
    pages.erase(pages.begin(), pages.end() - static_cast<std::ptrdiff_t>(std::min(pages.size(), options_.pages)));
    std::set<std::string> row{key};
    std::size_t last_start = 0;
    for (;;) {
      const Result<std::optional<std::string>> next = catalogue_.next_after(key);
      if (!next && next.error().fault == Fault::timeout) return fail(next.error());
      if (!next || !*next || taken_.contains(**next) || !row.insert(**next).second) break;
      key = **next;
      if (row.size() > options_.in_a_row) break;
      ++draw_.listings;
      Result<Catalogue::Place> place = catalogue_.list(key);
      if (!place || place->pages.empty()) break;
      place->pages.front().follows_a_chapter = true;
      last_start = pages.size();
      pages.insert(pages.end(), place->pages.begin(), place->pages.end());
    }
    if (last_start == 0) return {};
    taken_.merge(row);
    pages.resize(std::min(pages.size(), last_start + options_.pages));
    drawn_.push_back({trail, std::make_shared<const Chapter>(std::move(pages))});
    return {};
  }

  /// Only chapters that follow one another trade turns. Sorting whole series would give the first rounds and the last
  /// different parts of the library.
  void put_later_chapters_first() {
    std::map<Trail, std::size_t> turn_of;
    for (std::size_t turn = 0; turn < drawn_.size(); ++turn) turn_of[drawn_[turn].trail] = turn;
    for (auto next = turn_of.begin(); next != turn_of.end();) {
      std::vector<std::size_t> turns;
      std::vector<Drawn> row;
      do {
        turns.push_back(next->second);
        row.push_back(std::move(drawn_[next->second]));
        ++next;
      } while (next != turn_of.end() && may_follow(row.back().trail, next->first));
      std::ranges::sort(turns, std::greater{});
      for (std::size_t at = 0; at < turns.size(); ++at) drawn_[turns[at]] = std::move(row[at]);
    }
  }

  Catalogue& catalogue_;
  const DrawOptions& options_;
  std::mt19937_64 random_;
  std::vector<Drawn> drawn_;
  std::set<std::string> taken_;  ///< By rows.
  Draw draw_;
};

}  // namespace

Result<UrlList> UrlList::read(const std::string& path) {
  const Result<std::string> text = text_of_list(path);
  Result<UrlList> list = text ? parse(*text) : fail(text.error());
  if (!list) return fail(list.error().fault, fmt::format("{}: {}", printable(path), list.error().message));
  return list;
}

Result<UrlList> UrlList::parse(std::string_view text) {
  if (text.starts_with("\xff\xfe") || text.starts_with("\xfe\xff")) {
    return fail(Fault::broken, "it is UTF-16; convert it with iconv -f UTF-16 -t UTF-8");
  }
  const char line_end = text.find('\n') == std::string_view::npos ? '\r' : '\n';
  UrlList list;
  bool in_chapter = false;
  std::size_t number = 0;
  for (std::string_view line : split(text, line_end)) {
    ++number;
    if (constexpr std::string_view mark = "\xef\xbb\xbf"; line.starts_with(mark)) line.remove_prefix(mark.size());
    line = trimmed(line);
    if (line.empty()) in_chapter = false;
    if (line.empty() || line.starts_with('#')) continue;
    const Result<std::string> url = url_on(line);
    if (!url) return fail(Fault::broken, fmt::format("line {} {}", number, url.error().message));
    if (!in_chapter) list.chapters_.emplace_back();
    in_chapter = true;
    list.chapters_.back().push_back({*url});
  }
  if (list.chapters_.empty()) {
    return fail(Fault::broken, "it holds no URL; write one page's on each line, with a blank line between chapters");
  }
  return list;
}

Result<Catalogue::Place> UrlList::list(const std::string& key) {
  if (const auto position = parse_number<std::size_t>(key)) return Place{.pages = chapters_.at(*position)};
  Place top;
  for (std::size_t position = 0; position < chapters_.size(); ++position)
    top.inside.push_back(std::to_string(position));
  return top;
}

Result<std::optional<std::string>> UrlList::next_after(const std::string& key) {
  const std::size_t next = parse_number<std::size_t>(key).value_or(chapters_.size()) + 1;
  return next < chapters_.size() ? std::optional(std::to_string(next)) : std::nullopt;
}

Result<Draw> draw_chapters(Catalogue& catalogue, const DrawOptions& options) { return Walk(catalogue, options).run(); }

}  // namespace pagewarm::bench
