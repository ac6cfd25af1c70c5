#pragma once

#include <span>
#include <string_view>

#include "readahead/naming/numbers.h"
#include "readahead/naming/token.h"

namespace pagewarm::naming {

/// How one folder's names write their numbers. Whether "4.10" follows "4.9" cannot be told from either name, so all are
/// looked at before any is read. It keeps no name's tokens, which for a large archive would take a hundred megabytes.
class Tokenizer {
 public:
  explicit Tokenizer(std::span<const std::string_view> names);

  /// The words and numbers of one of the names, without its extension or a downloader's hash.
  [[nodiscard]] Tokens read(std::string_view name) const;

 private:
  Numerals numerals_;
  Dates dates_;
  Fractions fractions_;
  bool has_cross_form_ = false;
};

}  // namespace pagewarm::naming
