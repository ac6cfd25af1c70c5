// Names, one a line: their reading order, and what becomes of them as members of an archive.

#include <algorithm>
#include <array>
#include <numeric>
#include <set>
#include <vector>

#include "base/escape.h"
#include "base/text.h"
#include "readahead/formats/archive.h"
#include "readahead/naming/chapter_order.h"
#include "readahead/naming/file_names.h"
#include "readahead/naming/layout.h"
#include "readahead/naming/reading_order.h"
#include "tests/fuzz/targets.h"

namespace pagewarm::fuzz {
namespace {

using NameList = std::vector<std::string_view>;

NameList in_reading_order(const NameList& listed, naming::Names kind) {
  std::vector<std::size_t> places = naming::reading_order(listed, kind), each_place(listed.size());
  std::iota(each_place.begin(), each_place.end(), 0);
  require(std::ranges::is_permutation(places, each_place), "every name has one place");
  NameList ordered;
  for (const std::size_t place : places) ordered.push_back(listed[place]);
  return ordered;
}

NameList checked_order(const NameList& listed, naming::Names kind) {
  NameList ordered = in_reading_order(listed, kind);
  require(in_reading_order({listed.rbegin(), listed.rend()}, kind) == ordered,
          "the order does not depend on how the names are listed");
  return ordered;
}

void check_links(const NameList& chapters) {
  const std::vector<naming::Link> links = naming::order_chapters(chapters).links;
  for (const auto way : {&naming::Link::next, &naming::Link::copy}) {
    for (std::size_t start = 0; start < links.size(); ++start) {
      std::size_t steps = 0;
      for (std::size_t at = start; at != naming::Link::none; at = links.at(at).*way) {
        require(++steps <= links.size(), "reading on comes to an end");
      }
    }
  }
}

void check_layout(std::string_view parent, std::string_view from, std::string_view to) {
  std::ignore = naming::succession(parent, from, to);
  require(!naming::is_volume_name(from) || naming::divides_series(parent, from, to), "a volume is part of a series");
  require(naming::difference(from, to) == naming::difference(to, from), "two names differ alike from each other");
  require(from.find(naming::finished_stem_of(from)) != std::string_view::npos, "a stem is part of its name");
  std::ignore =
      naming::is_media_artwork_name(from) || naming::is_camera_name(from) || naming::is_companion_of(from, to);
}

void check_member_names(const NameList& stored) {
  constexpr std::ptrdiff_t max_folders = 2;
  std::vector<formats::Member> members;
  for (const std::string_view name : stored) members.push_back({std::string(name)});
  formats::decode_member_names(members, stored.size() % 2 == 0 ? "CP932" : "CP437");
  formats::tidy_member_names(members, max_folders);
  require(members.size() == stored.size(), "members keep their places");

  std::set<std::string_view> taken;
  for (const formats::Member& member : members) {
    if (member.name.empty()) continue;
    const Result<storage::Path> path = storage::Path::parse(member.name);
    require(path && path->text() == member.name, "a member can be fetched by its name");
    require(valid_utf8(member.name) == member.name, "a member's name is UTF-8");
    require(std::ranges::count(member.name, '/') <= max_folders, "a member lies no deeper than the limit");
    require(taken.insert(member.name).second, "no two members share a name");
  }
}

}  // namespace

bool names(std::string_view lines) {
  NameList listed = split(lines, '\n');
  std::erase(listed, "");
  if (listed.empty()) return false;
  // Ordering is most of a run's time, so each input is ordered in one way. Chapters have the most rules.
  constexpr std::array kinds{naming::Names::chapters, naming::Names::pages, naming::Names::chapters,
                             naming::Names::titles};
  const naming::Names kind = kinds.at(lines.size() % kinds.size());
  const NameList ordered = checked_order(listed, kind);
  if (kind == naming::Names::chapters) check_links(ordered);
  check_layout(listed[listed.size() / 2], listed.front(), listed.back());
  check_member_names(listed);
  return true;
}

}  // namespace pagewarm::fuzz
