#pragma once

#include <compare>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <string>
#include <string_view>

#include "base/result.h"

namespace pagewarm::storage {

inline constexpr std::size_t max_depth = 64;

/// Dot files, `__MACOSX`, `@eaDir`, `#recycle` and the like: never listed, served or warmed.
[[nodiscard]] bool is_hidden(std::string_view name);

/// Wide enough to stand for a path in a table. `std::hash` has only 32 bits on small ARM machines, where two folders of
/// a large library would share one.
[[nodiscard]] std::uint64_t hash_of(std::string_view text);

/// A path below the library's top, such as "Series/Chapter 1/2.jpg". It holds no empty, "..", or hidden name, so its
/// text cannot lead out of the library. Names are bytes, not always UTF-8.
class Path {
 public:
  /// The top of the library.
  Path() = default;

  /// From decoded, untrusted text. Extra slashes are dropped. A hidden name is `missing`, the rest `invalid`.
  static Result<Path> parse(std::string_view text);

  /// For a name that the storage or an archive listed, and that is not hidden.
  [[nodiscard]] Path child(std::string_view name) const;
  /// The top is its own parent.
  [[nodiscard]] Path parent() const;

  [[nodiscard]] const std::string& text() const { return text_; }
  [[nodiscard]] std::string_view name() const;
  [[nodiscard]] bool is_top() const { return text_.empty(); }
  [[nodiscard]] std::size_t depth() const;
  /// Whether `other` is this path or lies below it.
  [[nodiscard]] bool contains(const Path& other) const;
  /// What `inner`, which this path contains, adds to it: "b/c" for "a" and "a/b/c".
  [[nodiscard]] std::string_view rest_of(const Path& inner) const;

  auto operator<=>(const Path&) const = default;

 private:
  explicit Path(std::string text) : text_(std::move(text)) {}

  std::string text_;
};

}  // namespace pagewarm::storage

template <>
struct std::hash<pagewarm::storage::Path> {
  std::size_t operator()(const pagewarm::storage::Path& path) const { return std::hash<std::string>{}(path.text()); }
};
