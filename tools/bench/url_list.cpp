#include "tools/bench/url_list.h"

#include <fmt/core.h>

#include <array>
#include <cerrno>
#include <fstream>

#include "base/escape.h"
#include "base/text.h"

namespace pagewarm::bench {
namespace {

constexpr std::size_t largest_list = 64 << 20;

Result<std::string> text_of_list(const std::string& path) {
  std::ifstream file(path == "-" ? "/dev/stdin" : path, std::ios::binary);
  if (!file) return fail_errno(errno, "open it");
  std::string text;
  std::array<char, 1 << 16> chunk{};
  while (file.read(chunk.data(), chunk.size()) || file.gcount() > 0) {
    text.append(chunk.data(), file.gcount());
    if (text.size() > largest_list) return fail(Fault::broken, "it is over 64 MB; a few hundred chapters are enough");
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

Result<Catalogue::Place> UrlList::look(const std::string& key) {
  if (const auto position = parse_number<std::size_t>(key)) return Place{.pages = chapters_.at(*position)};
  Place top;
  for (std::size_t position = 0; position < chapters_.size(); ++position)
    top.inside.push_back(std::to_string(position));
  return top;
}

}  // namespace pagewarm::bench
