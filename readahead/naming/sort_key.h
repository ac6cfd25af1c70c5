#pragma once

#include <cstddef>
#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "readahead/naming/token.h"

// Every rule ends as bytes in a name's key, and keys compare as bytes. So whatever the rules make of a name, the order
// is strict and total.
namespace pagewarm::naming {

/// A number of any length, or none.
struct Number {
  std::string key;   ///< Empty for none.
  double value = 0;  ///< Roughly, for asking whether two are neighbours.

  explicit operator bool() const { return !key.empty(); }
  bool operator==(const Number& other) const { return key == other.key; }
  auto operator<=>(const Number& other) const { return key <=> other.key; }
};

[[nodiscard]] Number number_of(const Token& token);

/// Sorts after every number's key.
inline constexpr std::string_view after_every_number = "\xff";

/// Leads each token in a key, so it decides between tokens of different kinds.
enum class Rank : char {
  end = 1,
  cover,
  front,
  number,
  word,
  suffix,  ///< Against a number: "12 Title" comes before "12b" and "12#1".
  back,
};

[[nodiscard]] Rank rank_of(std::span<const Token> tokens, std::size_t at);
void append_token(std::string& key, Rank rank, const Token& token);

/// Word by word and number by number, ignoring punctuation. Tags are the words in brackets.
[[nodiscard]] std::string natural_key(std::span<const Token> tokens, bool with_tags = true);

/// One key of several fields. A field that is the start of another sorts before it, whatever follows.
[[nodiscard]] std::string joined_key(std::initializer_list<std::string_view> fields);

/// The positions in `names`, in the order of their keys. Ties go by the names' bytes.
[[nodiscard]] std::vector<std::size_t> sorted_positions(std::span<const std::string_view> names,
                                                        const std::function<std::string(std::size_t)>& key_at);

}  // namespace pagewarm::naming
