#include "daemon/http/conditional.h"

#include <fmt/core.h>

#include <algorithm>
#include <ctime>
#include <limits>

#include "base/text.h"
#include "daemon/http/date.h"

namespace pagewarm::http {
namespace {

enum class Comparison { strong, weak };

bool lists_etag(std::string_view list, std::string_view etag, Comparison comparison) {
  return std::ranges::any_of(split(list, ','), [&](std::string_view item) {
    item = trimmed(item);
    if (comparison == Comparison::weak && item.starts_with("W/")) item.remove_prefix(2);
    return item == "*" || item == etag;
  });
}

std::optional<std::int64_t> date_in(const Request& request, std::string_view name) {
  const auto value = request.header(name);
  return value ? parse_date(*value) : std::nullopt;
}

bool precondition_fails(const Request& request, const Representation& file) {
  if (const auto tags = request.header("If-Match")) return !lists_etag(*tags, file.etag, Comparison::strong);
  const auto since = date_in(request, "If-Unmodified-Since");
  return since && file.modified > *since;
}

bool client_has_it(const Request& request, const Representation& file) {
  if (const auto tags = request.header("If-None-Match")) return lists_etag(*tags, file.etag, Comparison::weak);
  // Only the same time counts: a page replaced by a copy that keeps its older time has changed too.
  return date_in(request, "If-Modified-Since") == file.modified;
}

bool range_applies(const Request& request, const Representation& file) {
  const auto validator = request.header("If-Range");
  return !validator || *validator == file.etag || parse_date(*validator) == file.modified;
}

/// A number too large to hold is still a position: one beyond any file.
std::optional<std::uint64_t> parse_position(std::string_view text) {
  if (text.empty() || text.find_first_not_of("0123456789") != std::string_view::npos) return std::nullopt;
  return parse_number<std::uint64_t>(text).value_or(std::numeric_limits<std::uint64_t>::max());
}

Selection select_range(std::string_view range, std::uint64_t size) {
  constexpr std::string_view unit = "bytes=";
  const Selection whole{200, 0, size};
  const Selection unsatisfiable{416};
  if (!equal_ignoring_case(range.substr(0, unit.size()), unit)) return whole;
  const auto ends = split(trimmed(range.substr(unit.size())), '-');
  if (ends.size() != 2) return whole;

  const auto first = parse_position(ends[0]);
  const auto last = parse_position(ends[1]);
  if (ends[0].empty() && last) {
    if (*last == 0) return unsatisfiable;
    const std::uint64_t length = std::min(*last, size);
    return size == 0 ? whole : Selection{206, size - length, length};
  }
  if (!first || (!ends[1].empty() && (!last || *last < *first))) return whole;
  if (*first >= size) return unsatisfiable;
  return {206, *first, std::min(last.value_or(size), size - 1) - *first + 1};
}

}  // namespace

Selection select(const Request& request, const Representation& file) {
  if (precondition_fails(request, file)) return {412};
  if (client_has_it(request, file)) return {304};
  const auto range = request.header("Range");
  if (range && range_applies(request, file)) return select_range(*range, file.size);
  return {200, 0, file.size};
}

Head head_for(const Selection& selection, const Representation& file) {
  Head head{selection.status};
  head.headers.reserve(10);  // The caller adds more.
  head.headers.emplace_back("ETag", file.etag);
  // A second that is not over yet may see another change, so its date must never come back as a validator.
  head.headers.emplace_back("Last-Modified",
                            format_date(std::min<std::int64_t>(file.modified, std::time(nullptr) - 1)));
  head.headers.emplace_back("Accept-Ranges", "bytes");
  if (selection.status == 206) {
    const std::uint64_t last = selection.offset + selection.length - 1;
    head.headers.emplace_back("Content-Range", fmt::format("bytes {}-{}/{}", selection.offset, last, file.size));
  } else if (selection.status == 416) {
    head.headers.emplace_back("Content-Range", fmt::format("bytes */{}", file.size));
  }
  return head;
}

}  // namespace pagewarm::http
