#include "daemon/api/shape.h"

namespace pagewarm::api {
namespace {

// The parser can report depth to a callback, but then goes through a whole array again after each object in it.
bool is_nested_deeper(std::string_view text, int limit) {
  int depth = 0;
  bool in_string = false;
  for (std::size_t at = 0; at < text.size() && depth <= limit; ++at) {
    const char c = text[at];
    if (c == '\\') ++at;
    if (c == '"') in_string = !in_string;
    if (!in_string && (c == '[' || c == '{')) ++depth;
    if (!in_string && (c == ']' || c == '}')) --depth;
  }
  return depth > limit;
}

}  // namespace

Result<ParsedJson> parse_json(std::string_view text) {
  constexpr int max_nesting = 32;
  if (is_nested_deeper(text, max_nesting)) {
    return fail(Fault::invalid, fmt::format("the JSON is nested deeper than the limit of {}", max_nesting));
  }
  ParsedJson json = ParsedJson::parse(text, nullptr, false);
  if (json.is_discarded()) return fail(Fault::invalid, "the text is not valid JSON");
  return Result<ParsedJson>(tl::in_place, std::move(json));
}

}  // namespace pagewarm::api
