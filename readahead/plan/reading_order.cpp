#include "readahead/plan/reading_order.h"

#include <algorithm>
#include <numeric>
#include <string>
#include <tuple>

#include "base/text.h"

namespace pagewarm::plan {
namespace {

/// Lower case, with every number padded to one width, so that bytes compare as people expect.
std::string natural_key(std::string_view name) {
  constexpr std::size_t width = 32;
  std::string key;
  while (!name.empty()) {
    const std::size_t digits = std::min(name.find_first_not_of("0123456789"), name.size());
    if (digits > 0) key.append(width - std::min(digits, width), '0');
    const std::size_t taken = std::max<std::size_t>(digits, 1);
    key += lower_ascii(name.substr(0, taken));
    name.remove_prefix(taken);
  }
  return key;
}

}  // namespace

std::vector<std::size_t> reading_order(std::span<const std::string_view> names, Names /*kind*/) {
  std::vector<std::string> keys;
  keys.reserve(names.size());
  for (const std::string_view name : names) keys.push_back(natural_key(name));
  std::vector<std::size_t> order(names.size());
  std::iota(order.begin(), order.end(), std::size_t{0});
  std::ranges::sort(order, {}, [&](std::size_t at) { return std::tie(keys[at], names[at]); });
  return order;
}

bool is_volume_name(std::string_view name) {
  const std::string lower = lower_ascii(name);
  const std::size_t number = lower.find_first_of("0123456789");
  if (number == std::string::npos) return false;
  const std::string word = lower.substr(0, std::min(number, lower.find_first_of(" ._")));
  return word == "v" || word == "vol" || word == "volume";
}

std::size_t following_chapter(std::span<const std::string_view> ordered, std::size_t current) {
  return std::min(current + 1, ordered.size());
}

}  // namespace pagewarm::plan
