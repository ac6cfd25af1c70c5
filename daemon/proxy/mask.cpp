#include "daemon/proxy/mask.h"

#include <algorithm>
#include <array>
#include <utility>

#include "base/escape.h"
#include "base/text.h"

namespace pagewarm::proxy {
namespace {

constexpr std::string_view masked = "{key}";
constexpr std::size_t min_key_length = 16;

enum class Letter { lower, upper, digit, joiner, other };

Letter kind_of(char c) {
  if (c >= 'a' && c <= 'z') return Letter::lower;
  if (c >= 'A' && c <= 'Z') return Letter::upper;
  if (c >= '0' && c <= '9') return Letter::digit;
  return c == '-' || c == '_' || c == '+' || c == '=' || c == '/' ? Letter::joiner : Letter::other;
}

/// Such as "chapter", "Vol01" or "2024", but not "x7Qp".
bool is_plain_word(std::string_view word) {
  constexpr std::size_t max_word_length = 19;
  int changes = 0;
  for (std::size_t at = 1; at < word.size(); ++at) {
    const bool is_capitalised = at == 1 && kind_of(word[0]) == Letter::upper && kind_of(word[1]) == Letter::lower;
    if (kind_of(word[at]) != kind_of(word[at - 1]) && !is_capitalised) ++changes;
  }
  if (word.size() < min_key_length) return changes <= 1;
  return changes == 0 && word.size() <= max_word_length && kind_of(word[0]) == Letter::lower;
}

/// Such as "OnePiece" or "v01c003": words and numbers run together.
bool is_compound_word(std::string_view word) {
  while (!word.empty()) {
    const Letter first = kind_of(word[0]), rest = word.size() > 1 ? kind_of(word[1]) : Letter::other;
    std::size_t length = 1;
    while (length < word.size() && kind_of(word[length]) == rest) ++length;
    const bool is_number = rest == Letter::digit && length >= (first == Letter::digit ? 2 : 3);
    if (!is_number && (rest != Letter::lower || first == Letter::digit || length < 3))
      return word.size() == 1 && first == Letter::digit;
    word.remove_prefix(length);
  }
  return true;
}

bool all_words(std::string_view run, bool (*is_word)(std::string_view)) {
  std::string words{run};
  std::ranges::replace_if(words, [](char c) { return kind_of(c) == Letter::joiner; }, '-');
  return std::ranges::all_of(split(words, '-'), is_word);
}

// In these two, `run` is letters, digits and joiners.
bool looks_random(std::string_view run) {
  if (run.size() < min_key_length) return false;
  return run.find_first_not_of("0123456789abcdefABCDEF-") == std::string_view::npos || !all_words(run, is_plain_word);
}

/// The other thing that has slashes inside a segment is a file's path, so this asks for more.
bool looks_like_base64(std::string_view run) {
  const auto has = [&](Letter kind) { return std::ranges::count(run, kind, kind_of) > 0; };
  if (run.size() < min_key_length || run.find('/') == std::string_view::npos) return false;
  if (run.ends_with('=') && run.size() % 4 == 0) return true;
  return has(Letter::lower) && has(Letter::upper) &&
         !all_words(run, [](std::string_view word) { return is_plain_word(word) || is_compound_word(word); });
}

std::string mask_runs(std::string_view text, bool (*is_key)(std::string_view)) {
  std::string out;
  while (!text.empty()) {
    const auto end = std::ranges::find(text, Letter::other, kind_of);
    const std::string_view run = text.substr(0, std::max<std::size_t>(end - text.begin(), 1));
    out += is_key(run) ? masked : run;
    text.remove_prefix(run.size());
  }
  return out;
}

/// A token that has been passed from one URL into another is encoded more than once.
std::string decode_segment(std::string_view segment) {
  std::string out;
  for (const char c : url_decoded(segment).value_or(std::string(segment))) {
    out += c;
    if (out.size() < 3 || out.end()[-3] != '%') continue;
    const std::string inner = url_decoded(out.substr(out.size() - 3)).value_or("");
    if (inner == "%" || inner == "/" || inner == "+" || inner == "=") out.replace(out.size() - 3, 3, inner);
  }
  return out;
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

class MaskedPath {
 public:
  /// A decoded segment, which may hold slashes.
  void add(std::string_view segment) {
    if (is_key_next(segment)) return append(masked);
    const std::string without_tokens = mask_runs(segment, looks_like_base64);
    for (const std::string_view part : split(without_tokens, '/')) {
      append(is_key_next(part) ? std::string(masked) : mask_runs(part, looks_random));
    }
  }

  [[nodiscard]] std::string text() const { return text_.substr(1); }

 private:
  [[nodiscard]] bool is_key_next(std::string_view part) const {
    return !part.empty() && is_keys_place(before_last_, last_, part);
  }

  void append(std::string_view part) {
    text_.append("/").append(part);
    if (!part.empty()) before_last_ = std::exchange(last_, part);
  }

  std::string text_, before_last_, last_;
};

}  // namespace

std::string mask_keys(std::string_view target) {
  MaskedPath path;
  for (const std::string_view encoded : split(target.substr(0, target.find('?')), '/')) {
    const std::string segment = decode_segment(encoded);
    path.add(std::string_view(segment).substr(0, segment.find_first_of(";?")));  // As in ";jsessionid=".
    if (segment.find('?') != std::string::npos) break;
  }
  return path.text();
}

}  // namespace pagewarm::proxy
