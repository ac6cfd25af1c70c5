#include "readahead/library/index.h"

#include <algorithm>
#include <string>
#include <utility>

#include "base/text.h"
#include "readahead/naming/layout.h"

namespace pagewarm::library {

struct Index::Node {
  std::string name;
  std::vector<Node> children;  ///< Sorted by name.
  std::int64_t modified_ns = 0;
  std::uint32_t pages = 0, chapter_files = 0;
  bool listed = false;
  bool volume = false;  ///< Its series is further up.

  /// Where the child so named is, or belongs.
  [[nodiscard]] std::size_t place_of(std::string_view child) const {
    return std::ranges::lower_bound(children, child, std::less<>(), &Node::name) - children.begin();
  }
  [[nodiscard]] bool has_at(std::size_t place, std::string_view child) const {
    return place < children.size() && children[place].name == child;
  }
};

/// A folder's kind depends on all that is below it, so it is worked out when asked for and never stored.
struct Index::Tally {
  Totals totals;
  Kind kind = Kind::unknown;
  std::uint64_t files = 0;    ///< Images and chapter files, in it and below.
  bool feeds_parent = false;  ///< It is, or holds, a chapter whose series is further up.

  /// `tally_child` gives the tally of one of `node`'s children.
  template <class TallyChild>
  static Tally combine(const Node& node, TallyChild tally_child) {
    Totals totals{.chapters = node.chapter_files};
    std::uint64_t files_below = 0;
    bool own_chapters = node.chapter_files > 0, complete = node.listed, has_pages = node.pages > 0 && !own_chapters;
    for (const Node& child : node.children) {
      const Tally below = tally_child(child);
      totals.series += below.totals.series;
      totals.chapters += below.totals.chapters;
      files_below += below.files;
      own_chapters = own_chapters || below.feeds_parent;
      complete = complete && below.kind != Kind::unknown;
      has_pages = has_pages && outweighs(node.pages, files_below) &&
                  (below.files == 0 || !naming::is_numbered_name(child.name));
    }
    const std::uint64_t files = files_below + node.pages + node.chapter_files;
    if (!complete && (has_pages || totals.chapters == 0)) return {};
    if (has_pages) return {{.chapters = 1}, Kind::chapter, files, true};
    if (totals.chapters == 0) return {{}, Kind::empty};
    if (node.volume) return {totals, Kind::volume, files, own_chapters};
    if (own_chapters) ++totals.series;
    return {totals, own_chapters ? Kind::series : Kind::shelf, files};
  }

  static Tally of(const Node& node) { return combine(node, of); }

  static Tally visiting(const Node& node, const storage::Path& path, const std::function<void(const Folder&)>& visit) {
    const Tally tally =
        combine(node, [&](const Node& child) { return visiting(child, path.child(child.name), visit); });
    visit(tally.describe(node, path));
    return tally;
  }

  [[nodiscard]] Folder describe(const Node& node, storage::Path path) const {
    return {std::move(path), kind, node.pages, node.chapter_files, node.modified_ns};
  }
};

Index::Index(std::vector<storage::Path> roots) : roots_(std::move(roots)), top_(std::make_unique<Node>()) {}

Index::~Index() = default;

std::optional<Index::Folder> Index::find(const storage::Path& path) const {
  const std::lock_guard lock(mutex_);
  const Node* node = node_at(path);
  if (node == nullptr) return std::nullopt;
  return Tally::of(*node).describe(*node, path);
}

std::vector<Index::Folder> Index::children(const storage::Path& path) const {
  const std::lock_guard lock(mutex_);
  const Node* node = node_at(path);
  if (node == nullptr) return {};
  std::vector<Folder> folders;
  folders.reserve(node->children.size());
  for (const Node& child : node->children) folders.push_back(Tally::of(child).describe(child, path.child(child.name)));
  return folders;
}

void Index::for_each(const storage::Path& path, const std::function<void(const Folder&)>& visit) const {
  const std::lock_guard lock(mutex_);
  if (const Node* node = node_at(path)) Tally::visiting(*node, path, visit);
}

Index::Totals Index::totals(const storage::Path& path) const {
  const std::lock_guard lock(mutex_);
  const Node* node = node_at(path);
  return node == nullptr ? Totals{} : Tally::of(*node).totals;
}

bool Index::has_content(const storage::Path& root) const {
  const std::lock_guard lock(mutex_);
  const Node* node = node_at(root);
  return node != nullptr && (node->pages > 0 || node->chapter_files > 0 || !node->children.empty());
}

bool Index::record(const storage::Path& path, std::int64_t modified_ns, FolderSummary summary) {
  std::ranges::sort(summary.folders);
  const bool branches = summary.chapter_files > 0 || !summary.folders.empty();
  const auto is_root = [&](const storage::Path& folder) { return std::ranges::count(roots_, folder) > 0; };
  const storage::Path above = path.parent();
  const bool volume =
      branches && !is_root(path) &&
      naming::divides_series(is_root(above) ? "" : above.name(), path.name(), summary.first_chapter_file);

  const std::lock_guard lock(mutex_);
  Node& node = make_node(path);
  if (node.listed && node.modified_ns == modified_ns && node.pages == summary.pages &&
      node.chapter_files == summary.chapter_files &&
      std::ranges::equal(node.children, summary.folders, {}, &Node::name)) {
    return false;
  }
  std::vector<Node> children;
  children.reserve(summary.folders.size());
  auto known = node.children.begin();
  for (std::string& name : summary.folders) {
    while (known != node.children.end() && known->name < name) ++known;
    const bool stays = known != node.children.end() && known->name == name;
    children.push_back(stays ? std::move(*known++) : Node{std::move(name)});
  }
  node = {std::move(node.name), std::move(children), modified_ns, summary.pages, summary.chapter_files, true, volume};
  return true;
}

const Index::Node* Index::node_at(const storage::Path& path) const {
  const Node* node = top_.get();
  if (path.is_top()) return node;
  for (const std::string_view name : split(path.text(), '/')) {
    const std::size_t place = node->place_of(name);
    if (!node->has_at(place, name)) return nullptr;
    node = &node->children[place];
  }
  return node;
}

Index::Node& Index::make_node(const storage::Path& path) {
  if (path.is_top()) return *top_;
  Node& parent = make_node(path.parent());
  const std::size_t place = parent.place_of(path.name());
  if (!parent.has_at(place, path.name())) {
    parent.children.insert(parent.children.begin() + static_cast<std::ptrdiff_t>(place), {std::string(path.name())});
  }
  return parent.children[place];
}

}  // namespace pagewarm::library
