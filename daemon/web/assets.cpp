#include "daemon/web/assets.h"

#include <algorithm>

namespace pagewarm::web {
namespace {

using namespace std::string_view_literals;

constexpr Asset table[] = {
#include "asset_rows.inc"
};

}  // namespace

std::span<const Asset> assets() { return table; }

const Asset* find_asset(std::string_view name) {
  const auto* found = std::ranges::find(table, name, &Asset::name);
  return found == std::end(table) ? nullptr : found;
}

}  // namespace pagewarm::web
