#include "daemon/api/shape.h"

namespace pagewarm::api {

Result<Json> parse_json(std::string_view text) {
  constexpr int max_nesting = 32;
  bool too_deep = false;
  const auto keep = [&](int depth, Json::parse_event_t event, Json&) {
    const bool opens = event == Json::parse_event_t::object_start || event == Json::parse_event_t::array_start;
    too_deep = too_deep || (opens && depth >= max_nesting);
    return !too_deep;
  };
  Json json = Json::parse(text, keep, false);
  if (too_deep) return fail(Fault::invalid, fmt::format("the JSON is nested deeper than the limit of {}", max_nesting));
  if (json.is_discarded()) return fail(Fault::invalid, "the text is not valid JSON");
  return Result<Json>(tl::in_place, std::move(json));
}

}  // namespace pagewarm::api
