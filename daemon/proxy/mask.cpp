#include "daemon/proxy/mask.h"

#include <algorithm>
#include <array>
#include <utility>

#include "base/text.h"

namespace pagewarm::proxy {
namespace {

constexpr std::string_view masked = "{key}";
constexpr std::size_t shortest_key = 16;

enum class Letter { lower, upper, digit, joiner, other };

Letter kind_of(char c) {
  if (c >= 'a' && c <= 'z') return Letter::lower;
  if (c >= 'A' && c <= 'Z') return Letter::upper;
  if (c >= '0' && c <= '9') return Letter::digit;
  return c == '-' || c == '_' || c == '+' || c == '=' ? Letter::joiner : Letter::other;
}

/// Such as "chapter", "Vol01" or "2024", but not "x7Qp".
bool is_plain_word(std::string_view word) {
  constexpr std::size_t longest_word = 19;
  int changes = 0;
  for (std::size_t at = 1; at < word.size(); ++at) {
    const bool is_capitalised = at == 1 && kind_of(word[0]) == Letter::upper && kind_of(word[1]) == Letter::lower;
    if (kind_of(word[at]) != kind_of(word[at - 1]) && !is_capitalised) ++changes;
  }
  if (word.size() < shortest_key) return changes <= 1;
  return changes == 0 && word.size() <= longest_word && kind_of(word[0]) == Letter::lower;
}

/// `run` is letters, digits and joiners.
bool looks_random(std::string_view run) {
  if (run.size() < shortest_key) return false;
  if (run.find_first_not_of("0123456789abcdefABCDEF-") == std::string_view::npos) return true;
  std::string words{run};
  std::ranges::replace_if(words, [](char c) { return kind_of(c) == Letter::joiner; }, '-');
  return !std::ranges::all_of(split(words, '-'), is_plain_word);
}

void append_masked(std::string& out, std::string_view segment) {
  while (!segment.empty()) {
    const auto end = std::ranges::find(segment, Letter::other, kind_of);
    const std::string_view run = segment.substr(0, std::max<std::size_t>(end - segment.begin(), 1));
    out += looks_random(run) ? masked : run;
    segment.remove_prefix(run.size());
  }
}

/// Where services are known to put a key, its looks do not matter: users may choose a short one.
bool is_keys_place(std::string_view before_last, std::string_view last, std::string_view segment) {
  constexpr std::array<std::string_view, 9> markers{"kobo",    "koreader", "key",    "apikey",  "api-key",
                                                    "api_key", "token",    "secret", "password"};
  if (std::ranges::any_of(markers, [&](std::string_view marker) { return equal_ignoring_case(last, marker); }))
    return true;
  if (!equal_ignoring_case(last, "opds")) return false;
  // Kavita has /api/opds/KEY. Others have /opds/v1.2/catalog or /opds/search.
  const bool is_word = segment.find_first_not_of("abcdefghijklmnopqrstuvwxyz") == std::string_view::npos;
  const bool is_version = segment.size() <= 4 && segment.starts_with('v');
  return equal_ignoring_case(before_last, "api") ? !is_version : !is_word && !is_version;
}

}  // namespace

std::string mask_keys(std::string_view path) {
  std::string out;
  std::string_view before_last, last;
  for (std::string_view segment : split(path.substr(0, path.find('?')), '/')) {
    segment = segment.substr(0, segment.find(';'));  // As in ";jsessionid=".
    if (!segment.empty() && is_keys_place(before_last, last, segment)) {
      out += segment = masked;
    } else {
      append_masked(out, segment);
    }
    out += '/';
    if (!segment.empty()) before_last = std::exchange(last, segment);
  }
  out.pop_back();
  return out;
}

}  // namespace pagewarm::proxy
