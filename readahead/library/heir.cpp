#include "readahead/library/heir.h"

#include <algorithm>
#include <ranges>

#include "base/text.h"
#include "readahead/naming/layout.h"

namespace pagewarm::library {
namespace {

/// The few of a folder's parts whose names have the most in common with `name`, since each costs a lookup.
std::vector<std::string_view> names_like(const Folder& folder, std::string_view name) {
  constexpr std::size_t max_names = 48;
  const auto likeness = [&](std::string_view other) {
    const auto front = std::ranges::mismatch(name, other).in1 - name.begin();
    return other.find(name) != std::string_view::npos ? std::ssize(name) : front;
  };
  std::vector<std::string_view> names;
  names.reserve(folder.parts.size());
  for (const storage::Entry& part : folder.parts) names.emplace_back(part.name);
  std::ranges::sort(names, std::greater(), [&](std::string_view each) { return std::pair(likeness(each), each); });
  names.resize(std::min(names.size(), max_names));
  return names;
}

/// Names that agree up to a number, and differ in that, are two chapters of a series even if their files have one size.
bool part_at_a_number(std::string_view one, std::string_view other) {
  constexpr std::string_view digits = "0123456789";
  const std::size_t common = std::ranges::mismatch(one, other).in1 - one.begin();
  const std::size_t start = one.substr(0, common).find_last_not_of(digits) + 1;
  const auto number_in = [&](std::string_view name) {
    return parse_number<std::uint64_t>(name.substr(start, name.find_first_not_of(digits, start) - start));
  };
  return number_in(one) && number_in(other) && number_in(one) != number_in(other);
}

std::uint64_t size_at(storage::Storage& storage, Folders& folders, const storage::Path& path) {
  const storage::Attributes attributes = storage.stat(path).value_or(storage::Attributes{});
  if (attributes.type != storage::Type::folder) return attributes.size;
  const auto folder = folders.at(path, attributes);
  return folder && (*folder)->chapter ? identifying_size(storage, *(*folder)->chapter) : 0;
}

/// By where its name would stand among the folder's. `parent` is the folder's name, unless it is a root.
std::optional<Heir> heir_by_name(const Folder& folder, std::string_view parent, const storage::Path& missing) {
  const naming::Medium medium = naming::medium_of(missing.name());
  std::vector<std::string_view> names{missing.name()};
  for (const storage::Entry& part : folder.parts) {
    if (naming::medium_of(part.name) == medium) names.emplace_back(part.name);
  }
  const auto [positions, links] = naming::order_chapters(names);
  const auto own = static_cast<std::uint32_t>(std::ranges::find(positions, 0U) - positions.begin());
  const auto heir_at = [&](std::size_t place, bool is_the_same) {
    return Heir{missing.parent().child(names[positions[place]]), is_the_same};
  };
  if (const auto earlier = std::ranges::find(links, own, &naming::Link::copy); earlier != links.end())
    return heir_at(earlier - links.begin(), true);
  if (links[own].copy != naming::Link::none) return heir_at(links[own].copy, true);
  for (std::uint32_t next = links[own].next; next != naming::Link::none; next = links[next].next) {
    const naming::Succession succession = naming::succession(parent, missing.name(), names[positions[next]]);
    if (succession == naming::Succession::follows) return heir_at(next, false);
    if (succession == naming::Succession::ends) break;
  }
  return std::nullopt;
}

}  // namespace

std::uint64_t identifying_size(storage::Storage& storage, const formats::Chapter& chapter) {
  if (chapter.kind != formats::Chapter::Kind::folder) return chapter.attributes.size;
  // Many chapters begin or end with the same page of credits.
  return storage.stat(chapter.path.child(chapter.pages[chapter.pages.size() / 2].name))
      .value_or(storage::Attributes{})
      .size;
}

std::optional<Heir> heir_of(storage::Storage& storage, Folders& folders, const storage::Path& missing,
                            std::uint64_t size, const HasContent& has_content) {
  storage::Path gone = missing;
  auto above = folders.at(gone.parent());
  for (; !above && above.error().fault == Fault::missing && !gone.is_top(); above = folders.at(gone.parent())) {
    gone = gone.parent();
  }
  if (!above || gone.is_top()) return std::nullopt;

  for (const std::string_view name : size > 0 ? names_like(**above, gone.name()) : std::vector<std::string_view>()) {
    const storage::Path renamed = gone.parent().child(name);
    const storage::Path candidate = gone == missing ? renamed : renamed.child(gone.rest_of(missing));
    if ((gone != missing || !part_at_a_number(name, gone.name())) && size_at(storage, folders, candidate) == size)
      return Heir{candidate};
  }
  if (gone != missing) return std::nullopt;
  const storage::Path parent = missing.parent();
  if (auto heir = heir_by_name(**above, root_of(storage, parent) == parent ? "" : parent.name(), missing)) return heir;
  // It was the last in its folder, and the series may go on in the next.
  const std::optional<storage::Path> next = next_chapter(storage, folders, missing, has_content).value_or(std::nullopt);
  return next ? std::optional(Heir{*next, false}) : std::nullopt;
}

}  // namespace pagewarm::library
