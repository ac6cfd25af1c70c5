#include "daemon/servers/json.h"

#include <algorithm>
#include <ctime>

namespace pagewarm::servers {

Json Json::parse(const std::string& text) {
  const auto document = std::make_shared<simdjson::dom::document>();
  simdjson::dom::parser parser;
  Json root;
  if (parser.parse_into_document(*document, text).get(root.value_) != simdjson::SUCCESS) return {};
  if (root.value_.is_object() || root.value_.is_array()) root.document_ = document;
  return root;
}

Json Json::within(simdjson::simdjson_result<simdjson::dom::element> found) const {
  Json part;
  if (found.get(part.value_) == simdjson::SUCCESS && !part.value_.is_null()) part.document_ = document_;
  return part;
}

std::vector<Json> Json::items() const {
  constexpr std::size_t max_items = 100'000;
  std::vector<Json> all;
  if (const auto array = as<simdjson::dom::array>()) {
    for (auto item = array->begin(); item != array->end() && all.size() < max_items; ++item) {
      all.push_back(within(*item));
    }
  }
  return all;
}

std::string Json::text() const {
  constexpr std::size_t longest_path = 4096;
  if (const auto number = as<std::int64_t>()) return std::to_string(*number);
  return std::string(as<std::string_view>().value_or("").substr(0, longest_path));
}

double Json::number() const { return std::clamp(as<double>().value_or(0), 0.0, 1e15); }

std::int64_t Json::epoch_ms() const {
  const std::string time = text();
  std::tm utc{}, zone{};
  const char* rest = strptime(time.c_str(), "%Y-%m-%dT%H:%M:%S", &utc);
  if (rest == nullptr) return 0;
  const std::size_t sign = time.find_first_of("+-", rest - time.c_str());
  if (sign != std::string::npos) strptime(&time[sign], "%z", &zone);
  return std::max<std::int64_t>(0, timegm(&utc) - zone.tm_gmtoff) * 1000;
}

}  // namespace pagewarm::servers
