#include "readahead/formats/member_names.h"

#include <fmt/core.h>

#include <algorithm>
#include <string>
#include <string_view>
#include <unordered_map>

#include "base/escape.h"
#include "base/text.h"
#include "readahead/formats/code_pages.h"
#include "readahead/naming/file_names.h"

namespace pagewarm::formats {
namespace {

// Percent-encoded, a longer name might not fit a request.
constexpr std::size_t max_member_name_bytes = 2048;

void decode_names(std::vector<Member>& members) {
  std::vector<std::string*> legacy;
  for (Member& member : members) {
    if (valid_utf8(member.name) != member.name) legacy.push_back(&member.name);
  }
  if (!legacy.empty()) decode_legacy_names(legacy);
}

/// Joining or numbering can make a hidden name of ones that were not: ".. (2).jpg" of a second "...jpg".
std::string unhidden(std::string path) {
  const std::size_t name = path.rfind('/') + 1;
  if (storage::is_hidden(std::string_view(path).substr(name))) path.insert(name, 1, '_');
  return path;
}

std::string as_path(std::string name, std::size_t most_folders) {
  if (name.size() > max_member_name_bytes) name = valid_utf8(name.substr(name.size() - max_member_name_bytes));
  std::ranges::replace(name, '\\', '/');
  std::ranges::replace(name, '\0', '_');
  if (name.ends_with('/')) return {};
  std::string path;
  std::size_t folders = 0;
  for (const std::string_view part : split(name, '/')) {
    if (part.empty() || part == "." || part == "..") continue;
    if (storage::is_hidden(part)) return {};
    if (!path.empty()) path += ++folders <= most_folders ? '/' : '_';
    path += part;
  }
  return unhidden(std::move(path));
}

void number_duplicates(std::vector<Member>& members) {
  struct Use {
    std::size_t first = 0, copies = 1;
  };
  std::unordered_map<std::string, Use> uses;
  for (std::size_t at = 0; at < members.size(); ++at) uses.try_emplace(members[at].name, Use{at});
  for (std::size_t at = 0; at < members.size(); ++at) {
    std::string& name = members[at].name;
    Use& use = uses[name];
    if (name.empty() || use.first == at) continue;
    const std::size_t extension = naming::extension_of(name).size();
    const std::size_t stem = name.size() - (extension > 0 ? extension + 1 : 0);
    std::string numbered;
    do {
      numbered = unhidden(fmt::format("{} ({}){}", name.substr(0, stem), ++use.copies, name.substr(stem)));
    } while (!uses.try_emplace(numbered, Use{at}).second);
    name = numbered;
  }
}

}  // namespace

void tidy_member_names(std::vector<Member>& members, std::size_t most_folders) {
  // Decoding comes first: in Shift-JIS the second half of a character may be a backslash.
  decode_names(members);
  for (Member& member : members) member.name = as_path(std::move(member.name), most_folders);
  number_duplicates(members);
}

}  // namespace pagewarm::formats
