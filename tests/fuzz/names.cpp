// Names, one a line: their reading order, and what becomes of them as members of an archive.

#include <algorithm>
#include <array>
#include <numeric>
#include <set>
#include <vector>

#include "base/escape.h"
#include "base/text.h"
#include "readahead/formats/archive.h"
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

void check_following(const NameList& chapters, std::size_t current) {
  const std::size_t next = naming::following_chapter(chapters, current);
  require(next > current && next <= chapters.size(), "the following chapter lies ahead");
}

void check_member_names(const NameList& stored) {
  constexpr std::ptrdiff_t max_folders = 2;
  std::vector<formats::Member> members;
  for (const std::string_view name : stored) members.push_back({std::string(name)});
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
  if (kind == naming::Names::chapters) check_following(ordered, lines.size() / kinds.size() % listed.size());
  std::ignore = naming::is_volume_name(listed.front());
  check_member_names(listed);
  return true;
}

}  // namespace pagewarm::fuzz
