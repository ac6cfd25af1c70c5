// A request's head: its target, the library path in that, its range, its conditions and its cookies.

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <limits>

#include "base/escape.h"
#include "base/text.h"
#include "daemon/http/conditional.h"
#include "daemon/http/date.h"
#include "daemon/http/parser.h"
#include "daemon/signin/cookie.h"
#include "daemon/signin/origin.h"
#include "readahead/storage/roots.h"
#include "tests/fuzz/targets.h"

namespace pagewarm::fuzz {
namespace {

void check_location(const storage::Roots& roots, const storage::Path& path) {
  const std::optional<std::string> location = roots.given_location(path);
  if (!location) return;
  const std::string resolved = std::filesystem::path(location->c_str()).lexically_normal();
  require(resolved == *location, "the kernel reads a location as it is written");
  require(storage::is_within(resolved, "/nas/comics") || storage::is_within(resolved, "/nas/manga"),
          "a path stays below its root");
  require(roots.path_at(resolved) == path, "a location leads back to its path");
}

void check_library_path(std::string_view text) {
  static const storage::Roots one_root({"/nas/comics"}), two_roots({"/nas/comics", "/nas/manga"});
  const Result<storage::Path> path = storage::Path::parse(text);
  if (!path) return;
  require(path->depth() <= storage::max_depth + 1, "a path is no deeper than the limit");
  require(std::ranges::none_of(split(path->text(), '/'), storage::is_hidden), "a path holds no hidden name");
  require(path->is_top() || path->parent().child(path->name()) == *path, "a path is its parent and its name");
  require(url_decoded(url_encoded(path->text())) == path->text(), "a path's URL leads back to it");
  check_location(one_root, *path);
  check_location(two_roots, *path);
}

void check_part(const http::Selection& part, const http::Representation& file) {
  require(part.length > 0 && part.offset < file.size && part.length <= file.size - part.offset,
          "a range lies within the file");
  const std::string ends = fmt::format("{}-{}", part.offset, part.offset + part.length - 1);
  require(http::find_header(http::head_for(part, file).headers, "Content-Range") ==
              fmt::format("bytes {}/{}", ends, file.size),
          "Content-Range states what is sent");
  const http::Selection again = http::select({.headers = {{"Range", "bytes=" + ends}}}, file);
  require(again.offset == part.offset && again.length == part.length, "asking for that range gives the same bytes");
}

void check_selection(const http::Request& asked, std::uint64_t size) {
  const http::Representation file{size, "\"v1\"", 784'111'777};
  const http::Selection chosen = http::select(asked, file);
  if (chosen.status == 206 || chosen.status == 416) {
    require(asked.header("Range").has_value(), "only a request for a range is answered with one");
  }
  if (chosen.status == 206) return check_part(chosen, file);
  if (chosen.status == 200) return require(chosen.offset == 0 && chosen.length == size, "200 is the whole file");
  require(chosen.status == 304 || chosen.status == 412 || chosen.status == 416, "the status is a known one");
  require(chosen.length == 0, "304, 412 and 416 send nothing");
}

void check_header(const std::string& name, const std::string& value) {
  require((name + value).find_first_of("\r\n") == std::string::npos, "a header is one line");
  if (const auto time = http::parse_date(value); time && *time >= 0 && *time < 253'402'300'800) {
    require(http::parse_date(http::format_date(*time)) == time, "a date is read as it is written");
  }
  require(signin::session_tokens({.headers = {{"Cookie", signin::without_session(value)}}}).empty(),
          "no session is left in cookies that are passed on");
}

}  // namespace

bool request(std::string_view message) {
  // Paths also arrive in JSON, where they need not be fit for a request line.
  check_library_path(message.substr(0, message.find('\r')));

  constexpr std::string_view blank_line = "\r\n\r\n";
  http::Parser parser;
  parser.expect(http::Message::request);
  auto head = parser.parse_head(std::string(message.substr(0, message.find(blank_line))).append(blank_line));
  http::Request asked;
  if (!head || http::interpret(std::move(*head), asked)) return false;

  require(asked.path.starts_with('/') || asked.target == "*", "a request is for a path");
  require(asked.path.find('\0') == std::string::npos, "a request's path holds no NUL");
  check_library_path(asked.path);
  check_library_path(asked.parameter("path").value_or(""));
  for (const auto& [name, value] : asked.headers) check_header(name, value);
  for (const std::int64_t size : {0L, 1L, 1000L}) check_selection(asked, size);
  check_selection(asked, std::numeric_limits<std::int64_t>::max());
  if (asked.method == "POST" && asked.header("Sec-Fetch-Site") == "cross-site") {
    require(!signin::check_origin(asked), "another site's page changes nothing");
  }
  return signin::check_host(asked) && signin::check_origin(asked);
}

}  // namespace pagewarm::fuzz
