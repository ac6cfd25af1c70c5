#include "readahead/library/series.h"

#include <algorithm>
#include <cstdint>
#include <string_view>
#include <tuple>
#include <utility>
#include <vector>

#include "readahead/naming/layout.h"

namespace pagewarm::library {
namespace {

using naming::FolderRole;
using naming::Link;
using storage::Path;
using MaybeChapter = Result<std::optional<Path>>;

/// A root's name says nothing about what is in it.
std::string_view name_below(const Path& root, const Path& folder) { return folder == root ? "" : folder.name(); }

FolderRole role_of(const Path& root, const Path& folder) {
  return naming::role_of(name_below(root, folder.parent()), folder.name());
}

/// Looks among what follows one chapter's branch of the folder `fork`.
class Search {
 public:
  Search(Folders& folders, const HasContent& has_content, const Path& root, const Path& chapter, const Path& fork)
      : folders_(folders), has_content_(has_content), root_(root), chapter_(chapter), fork_(fork) {}

  MaybeChapter after(const Path& branch) {
    const auto folder = folders_.at(fork_);
    if (!folder) return fail(folder.error());
    const auto& [parts, links] = std::tie((*folder)->parts, (*folder)->links);
    const std::size_t own = std::ranges::find(parts, branch.name(), &storage::Entry::name) - parts.begin();
    if (own == parts.size()) return std::nullopt;

    for (std::uint32_t place = links[own].next; place != Link::none && may_go_on(); place = links[place].next) {
      if (MaybeChapter found = first_among_copies(fork_, **folder, place); !found || *found) return found;
      // Another series among loose chapters is only in the way.
      if (branch == chapter_) ended_ = false;
    }
    return std::nullopt;
  }

  /// For where the folders' names give no order: whichever branch starts with the chapter's very next number or season.
  MaybeChapter beside(const Path& branch, bool has_order) {
    constexpr std::size_t max_folders = 16;
    const auto folder = folders_.at(fork_);
    if (!folder) return fail(folder.error());
    by_number_alone_ = true;
    for (std::uint32_t place = 0; place < (*folder)->parts.size() && may_go_on() && lookups_ < max_folders; ++place) {
      const storage::Entry& part = (*folder)->parts[place];
      if (part.name == branch.name() || (has_order && part.type == storage::Type::file)) continue;
      // Those that have an order among themselves were tried in it.
      if (has_order && role_of(root_, fork_.child(part.name)) != FolderRole::series) {
        ++names_;
        continue;
      }
      if (MaybeChapter found = first_among_copies(fork_, **folder, place); !found || *found) return found;
      ended_ = false;
    }
    return std::nullopt;
  }

 private:
  static constexpr std::size_t max_names = 256, max_lookups = 64, max_copies = 16;

  [[nodiscard]] bool may_go_on() const { return !ended_ && names_ < max_names && lookups_ < max_lookups; }

  MaybeChapter first_among_copies(const Path& path, const Folder& folder, std::uint32_t place) {
    const std::string_view like = path == fork_ ? branch_name() : chapter_.name();
    std::vector<std::tuple<naming::Standing, std::size_t, std::uint32_t>> copies;
    for (; place != Link::none && copies.size() < max_copies; place = folder.links[place].copy) {
      const std::string& name = folder.parts[place].name;
      copies.emplace_back(naming::standing_of(name), naming::difference(like, name), place);
    }
    std::ranges::sort(copies);
    for (const auto& [standing, difference, copy] : copies) {
      if (!may_go_on()) break;
      ++names_;
      const storage::Entry& part = folder.parts[copy];
      const Path inner = path.child(part.name);
      MaybeChapter found = part.type == storage::Type::file ? file_at(inner) : first_in(inner);
      if (found ? found->has_value() : !is_out_of_reach(found.error())) return found;
    }
    return std::nullopt;
  }

  MaybeChapter file_at(const Path& file) {
    if (naming::medium_of(file.name()) != medium_ || !follows(file)) return std::nullopt;
    ++lookups_;
    const Result<bool> has_content = has_content_(file);
    if (!has_content) return fail(has_content.error());
    return *has_content ? std::optional(file) : std::nullopt;
  }

  /// The folder if it is a chapter, or else its first chapter if it goes on with the series.
  MaybeChapter first_in(const Path& path) {
    const bool goes_on = (by_number_alone_ && path.parent() == fork_) || role_of(root_, path) != FolderRole::series;
    if (path.depth() > storage::max_depth || (!goes_on && medium_ != naming::Medium::print)) return std::nullopt;
    ++lookups_;
    const auto folder = folders_.at(path);
    if (!folder) return fail(folder.error());
    if ((*folder)->chapter && medium_ == naming::Medium::print)
      return follows(path) ? std::optional(path) : std::nullopt;
    for (std::uint32_t place = 0; goes_on && place < (*folder)->parts.size() && may_go_on(); ++place) {
      const storage::Entry& part = (*folder)->parts[place];
      if (part.type == storage::Type::file && naming::medium_of(part.name) != medium_) continue;
      if (MaybeChapter found = first_among_copies(path, **folder, place); !found || *found) return found;
    }
    return std::nullopt;
  }

  bool follows(const Path& candidate) {
    if (by_number_alone_) {
      ended_ = !naming::is_very_next(chapter_.name(), candidate.name());
      return !ended_;
    }
    const naming::Succession succession =
        naming::succession(name_below(root_, fork_), fork_.rest_of(chapter_), fork_.rest_of(candidate));
    ended_ = succession == naming::Succession::ends;
    return succession == naming::Succession::follows;
  }

  [[nodiscard]] std::string_view branch_name() const {
    const std::string_view rest = fork_.rest_of(chapter_);
    return rest.substr(0, rest.find('/'));
  }

  Folders& folders_;
  const HasContent& has_content_;
  const Path &root_, &chapter_, &fork_;
  const naming::Medium medium_ = naming::medium_of(chapter_.name());
  std::size_t names_ = 0, lookups_ = 0;
  bool ended_ = false, by_number_alone_ = false;
};

}  // namespace

std::optional<Path> root_of(const storage::Storage& storage, const Path& path) {
  for (const Path& root : storage.roots()) {
    if (root.contains(path)) return root;
  }
  return std::nullopt;
}

Path series_of(const storage::Storage& storage, const Path& chapter) {
  Path root = root_of(storage, chapter).value_or(Path());
  for (Path child = chapter; child != root; child = child.parent()) {
    Path folder = child.parent();
    if (folder == root || !naming::divides_series(name_below(root, folder.parent()), folder.name(), child.name())) {
      return folder;
    }
  }
  return root;
}

MaybeChapter next_chapter(const storage::Storage& storage, Folders& folders, const Path& chapter,
                          const HasContent& has_content) {
  const Path root = root_of(storage, chapter).value_or(Path());
  for (Path branch = chapter; branch != root; branch = branch.parent()) {
    const Path fork = branch.parent();
    const auto search = [&] { return Search(folders, has_content, root, chapter, fork); };
    const FolderRole role = branch == chapter ? FolderRole::division : role_of(root, branch);
    MaybeChapter found = role == FolderRole::series ? std::nullopt : search().after(branch);
    // A folder with a name of its own may lie between two that have numbers.
    const bool may_skip =
        found && (!*found || (branch != chapter && !naming::is_very_next(chapter.name(), (*found)->name())));
    if (may_skip &&
        naming::is_named_part(name_below(root, fork), branch == chapter ? "" : branch.name(), chapter.name())) {
      if (MaybeChapter nearer = search().beside(branch, role != FolderRole::series); !nearer || *nearer) return nearer;
    }
    if (!found || *found || role == FolderRole::series) return found;
  }
  return std::nullopt;
}

}  // namespace pagewarm::library
