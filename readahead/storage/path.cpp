#include "readahead/storage/path.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "base/text.h"

namespace pagewarm::storage {

bool is_hidden(std::string_view name) {
  static constexpr std::array<std::string_view, 16> clutter{
      "__MACOSX",       "@eaDir",    "@tmp",        "@Recycle",     "@Recently-Snapshot",
      "@Transcode",     "#recycle",  "#snapshot",   "$RECYCLE.BIN", "System Volume Information",
      "lost+found",     "Thumbs.db", "desktop.ini", "ehthumbs.db",  "Network Trash Folder",
      "Temporary Items"};
  // A title may begin with an ellipsis; no program hides its files that way.
  if (name.starts_with('.')) return !name.starts_with("...");
  return std::ranges::any_of(clutter, [&](std::string_view known) { return equal_ignoring_case(name, known); });
}

// FNV-1a.
std::uint64_t hash_of(std::string_view text) {
  std::uint64_t hash = 0xcbf29ce484222325;
  for (const unsigned char byte : text) hash = (hash ^ byte) * 0x100000001b3;
  return hash;
}

Result<Path> Path::parse(std::string_view text) {
  if (text.find('\0') != std::string_view::npos) return fail(Fault::invalid, "a path cannot hold a NUL byte");
  std::string clean;
  std::size_t names = 0;
  for (const std::string_view name : split(text, '/')) {
    if (name.empty()) continue;
    if (name == "." || name == "..") return fail(Fault::invalid, "a path cannot hold \".\" or \"..\"");
    if (is_hidden(name)) return fail(Fault::missing, fmt::format("{} is hidden, and never served", name));
    if (++names > max_depth + 1) {
      return fail(Fault::invalid, fmt::format("the path is deeper than the limit of {} folders", max_depth));
    }
    if (!clean.empty()) clean += '/';
    clean += name;
  }
  return Path(std::move(clean));
}

Path Path::child(std::string_view name) const {
  return Path(is_top() ? std::string(name) : fmt::format("{}/{}", text_, name));
}

Path Path::parent() const {
  const std::size_t slash = text_.rfind('/');
  return slash == std::string::npos ? Path() : Path(text_.substr(0, slash));
}

std::string_view Path::name() const { return std::string_view(text_).substr(text_.rfind('/') + 1); }

std::size_t Path::depth() const { return is_top() ? 0 : std::ranges::count(text_, '/') + 1; }

bool Path::contains(const Path& other) const {
  if (is_top() || text_ == other.text_) return true;
  return other.text_.starts_with(text_) && other.text_[text_.size()] == '/';
}

std::string_view Path::rest_of(const Path& inner) const {
  const std::string_view text = inner.text_;
  return is_top() ? text : text.substr(std::min(text.size(), text_.size() + 1));
}

}  // namespace pagewarm::storage
