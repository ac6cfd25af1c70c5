#include "readahead/naming/dialect.h"

#include <algorithm>
#include <cstddef>

#include "base/text.h"
#include "readahead/naming/fold.h"
#include "readahead/naming/vocabulary.h"

namespace pagewarm::naming {
namespace {

/// Only known extensions go, since a folder may be called "Ch.IV" or "10.5".
std::string_view stem_of(std::string_view name) {
  constexpr std::string_view extensions[] = {"jpg", "jpeg", "png",  "webp", "cbz",  "zip",  "cbr", "rar",
                                             "cb7", "7z",   "cbt",  "pdf",  "epub", "avif", "jxl", "gif",
                                             "bmp", "tif",  "tiff", "heic", "heif", "jpe",  "jfif"};
  // No file system allows a longer name, but an archive's entry may take 64 KB, and be one of a great many.
  constexpr std::size_t longest = 1024;
  const std::size_t dot = name.rfind('.');
  const auto matches = [&](std::string_view extension) { return equal_ignoring_case(name.substr(dot + 1), extension); };
  const bool known = dot != std::string_view::npos && std::ranges::any_of(extensions, matches);
  return name.substr(0, std::min(known ? dot : name.size(), longest));
}

/// The underscore and six hex digits that Mihon ends a chapter's name with, if `stem` ends so.
std::string_view hash_of(std::string_view stem) {
  constexpr std::size_t length = 7;
  if (stem.size() <= length) return {};
  const std::string_view end = stem.substr(stem.size() - length);
  return end.front() == '_' && end.find_first_not_of("0123456789abcdef", 1) == std::string_view::npos ? end : "";
}

/// Six digits may be a counter, and six letters a word.
bool is_surely_hash(std::string_view hash) {
  return hash.find_first_of("abcdef") != std::string_view::npos &&
         hash.find_first_of("0123456789") != std::string_view::npos;
}

Tokens words_of(std::string_view stem) {
  Tokens tokens = split_tokens(folded(stem));
  recognise_words(tokens);
  read_spelled_numbers(tokens);
  return tokens;
}

}  // namespace

Dialect::Dialect(std::span<const std::string_view> names) {
  for (const std::string_view name : names) {
    const std::string_view stem = stem_of(name);
    hashed_ |= is_surely_hash(hash_of(stem));
    const Tokens tokens = words_of(stem);
    roman_.observe(tokens);
    dates_.observe(tokens);
    fractions_.observe(tokens);
  }
  fractions_.conclude();
}

Tokens Dialect::read(std::string_view name) const {
  std::string_view stem = stem_of(name);
  if (hashed_) stem.remove_suffix(hash_of(stem).size());
  Tokens tokens = words_of(stem);
  roman_.apply(tokens);
  dates_.apply(tokens);
  fractions_.apply(tokens);
  return tokens;
}

}  // namespace pagewarm::naming
