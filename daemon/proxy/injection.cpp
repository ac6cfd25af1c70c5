#include "daemon/proxy/injection.h"

#include <algorithm>
#include <map>
#include <string>

#include "base/text.h"

namespace pagewarm::proxy {
namespace {

constexpr auto nowhere = std::string_view::npos;

void erase_headers(http::Headers& headers, std::initializer_list<std::string_view> names) {
  std::erase_if(headers, [names](const auto& header) {
    return std::ranges::any_of(names, [&](std::string_view name) { return equal_ignoring_case(header.first, name); });
  });
}

bool accepts_html(const http::Request& request) {
  return request.header("Accept").value_or("").find("text/html") != nowhere;
}

/// A page's script may fetch HTML too, such as a chapter of a book, and must get it as it is.
bool is_for_a_window(const http::Request& request) {
  if (request.method != "GET" || request.header("X-Requested-With") == "XMLHttpRequest") return false;
  const auto destination = request.header("Sec-Fetch-Dest");
  // A service worker that passes a navigation on keeps its Accept, but not its destination.
  if (destination) return *destination == "document" || (*destination == "empty" && accepts_html(request));
  return accepts_html(request) || !request.header("Referer");
}

bool policy_allows_script(std::string_view policy) {
  std::map<std::string, std::string> sources;
  for (const std::string_view part : split(policy, ';')) {
    const std::string directive = lower_ascii(trimmed(part)) + ' ';
    sources.emplace(directive.substr(0, directive.find_first_of(" \t")), directive);
  }
  const auto allows_self = [&](std::initializer_list<const char*> in_order) {
    const auto* name = std::ranges::find_if(in_order, [&](const char* one) { return sources.contains(one); });
    if (name == in_order.end()) return true;
    const std::string_view list = sources.at(*name);
    return (list.find("'self'") != nowhere || list.find(" * ") != nowhere) && list.find("'strict-dynamic'") == nowhere;
  };
  return !sources.contains("sandbox") && allows_self({"script-src-elem", "script-src", "default-src"}) &&
         allows_self({"connect-src", "default-src"});
}

bool header_allows_change(const http::Headers::value_type& header) {
  const std::string name = lower_ascii(header.first);
  const std::string value = lower_ascii(header.second);
  if (name == "content-encoding") return value == "identity";
  if (name == "content-disposition") return !value.starts_with("attachment");
  if (name == "cache-control") return value.find("no-transform") == nowhere;
  if (name == "content-security-policy") return std::ranges::all_of(split(value, ','), policy_allows_script);
  return name != "content-md5" && !name.ends_with("digest") && name != "signature";
}

/// Just past the tag that `text` starts with, whose quoted values may hold a ">".
std::size_t end_of_tag(std::string_view text) {
  std::size_t at = text.find_first_of(">\"'");
  while (at != nowhere && text[at] != '>') {
    at = text.find(text[at], at + 1);
    if (at != nowhere) at = text.find_first_of(">\"'", at + 1);
  }
  return at == nowhere ? nowhere : at + 1;
}

std::size_t end_of_comment(std::string_view text) {
  const std::size_t at = text.find("-->", 2);
  return at == nowhere ? nowhere : at + 3;
}

}  // namespace

void ask_for_plain_page(http::Request& request) {
  if (!is_for_a_window(request) || !accepts_html(request) || request.header("Range")) return;
  erase_headers(request.headers, {"Accept-Encoding", "If-None-Match", "If-Modified-Since"});
  request.headers.emplace_back("Accept-Encoding", "identity");
}

bool may_take_script(const http::Request& request, const http::Head& reply) {
  const std::string type = lower_ascii(http::find_header(reply.headers, "Content-Type").value_or(""));
  return reply.status == 200 && trimmed(split(type, ';').front()) == "text/html" && is_for_a_window(request) &&
         std::ranges::all_of(reply.headers, header_allows_change);
}

void mark_as_changed(http::Head& reply) {
  erase_headers(reply.headers, {"ETag", "Last-Modified", "Accept-Ranges", "Cache-Control", "Expires"});
  reply.headers.emplace_back("Cache-Control", "no-store");
}

// Only what may precede the head is parsed. UTF-16 and the like never match, and so stay untouched.
Placement place_script(std::string_view start) {
  constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
  constexpr Placement more{.needs_more = true};
  if (byte_order_mark.starts_with(start)) return more;
  std::size_t at = start.starts_with(byte_order_mark) ? byte_order_mark.size() : 0;
  bool is_document = false;
  while ((at = start.find_first_not_of(" \t\r\n\f", at)) != nowhere) {
    const std::string_view rest = start.substr(at);
    const bool is_comment = rest.starts_with("<!--");
    const std::size_t name_end = rest.starts_with('<') ? rest.find_first_of(" \t\r\n\f/>") : 0;
    if (name_end == nowhere && !is_comment) return more;

    const std::string name = lower_ascii(rest.substr(0, name_end));
    const bool opens_document = name == "<!doctype" || name == "<html";
    if (!is_comment && !opens_document && name != "<?xml" && name != "<head") {
      return is_document ? Placement{.offset = at} : Placement{};
    }
    const std::size_t size = is_comment ? end_of_comment(rest) : end_of_tag(rest);
    if (size == nowhere) return more;
    at += size;
    if (name == "<head") return {.offset = at};
    is_document |= opens_document;
  }
  return more;
}

}  // namespace pagewarm::proxy
