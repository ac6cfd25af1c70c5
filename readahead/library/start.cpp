#include "readahead/library/start.h"

#include <algorithm>
#include <cstddef>
#include <string>
#include <string_view>
#include <tuple>
#include <utility>

#include "base/time.h"
#include "readahead/naming/file_names.h"
#include "readahead/naming/layout.h"
#include "readahead/naming/token.h"

namespace pagewarm::library {
namespace {

using naming::Medium;
using naming::Standing;
using storage::Path;

/// Goes down through folders, the likeliest part first, until it meets a chapter.
class Descent {
 public:
  Descent(Folders& folders, const HasContent& has_content, Standing lowest)
      : folders_(folders), has_content_(has_content), lowest_(lowest) {}

  Result<> enter(const Path& path) {
    const auto folder = folders_.at(path);
    if (!folder) return fail(folder.error());
    if ((*folder)->chapter && (*folder)->medium == Medium::print) {
      // They may be a show's thumbnails, so a few more folders get the chance to show a recording.
      constexpr std::size_t further_lookups = 8;
      if (!found_) found_ = path;
      lookups_left_ = std::min(lookups_left_, further_lookups);
      return {};
    }
    for (const storage::Entry* part : likeliest_first(**folder)) {
      if (lookups_left_ == 0 || path.depth() == storage::max_depth) break;
      --lookups_left_;
      const Path inner = path.child(part->name);
      Result<> tried = part->type == storage::Type::file ? try_file(inner, (*folder)->medium) : enter(inner);
      if (!tried && !is_out_of_reach(tried.error())) return tried;
    }
    return {};
  }

  [[nodiscard]] const std::optional<Path>& found() const { return found_; }

 private:
  Result<> try_file(const Path& file, Medium of_its_folder) {
    const Medium medium = naming::medium_of(file.name());
    const bool outranks_pictures = medium == of_its_folder && medium != Medium::print && !is_theme(file.name());
    if (found_ && !outranks_pictures) return {};
    const Result<bool> has_content = has_content_(file);
    if (!has_content) return fail(has_content.error());
    if (*has_content) std::tie(found_, lookups_left_) = std::pair(file, 0);
    return {};
  }

  /// Media servers play this file behind a show's page.
  static bool is_theme(std::string_view name) { return naming::folded(naming::stem_of(name)) == "theme"; }

  [[nodiscard]] std::vector<const storage::Entry*> likeliest_first(const Folder& folder) const {
    std::vector<std::tuple<bool, Standing, bool, const storage::Entry*>> ranked;
    for (const storage::Entry& part : folder.parts) {
      const bool is_file = part.type == storage::Type::file;
      const bool is_stray = is_file && (naming::medium_of(part.name) != folder.medium || is_theme(part.name));
      const Standing standing = naming::standing_of(part.name);
      if (standing <= lowest_)
        ranked.emplace_back(is_stray, standing, standing != Standing::numbered && !is_file, &part);
    }
    std::ranges::sort(ranked);
    std::vector<const storage::Entry*> parts;
    parts.reserve(ranked.size());
    for (const auto& each : ranked) parts.push_back(std::get<const storage::Entry*>(each));
    return parts;
  }

  Folders& folders_;
  const HasContent& has_content_;
  const Standing lowest_;
  std::size_t lookups_left_ = 256;
  std::optional<Path> found_;
};

/// From the best to the worst.
enum class Fit { whole_name, title, some_words, none };

/// A name without its case, accents, punctuation, padding or extension.
struct Spelling {
  explicit Spelling(std::string_view name) {
    for (const naming::Token& token : naming::split_tokens(naming::folded(naming::stem_of(name)))) {
      // The mark keeps "1.5" from reading as "15".
      const std::string word = token.is_number() ? '#' + std::string(token.whole()) : token.text;
      word_starts.push_back(whole.size());
      whole += word;
      if (!token.bracketed) title += word;
    }
    word_starts.push_back(whole.size());
  }

  [[nodiscard]] Fit fit_of(const Spelling& typed) const {
    if (typed.whole.empty()) return Fit::none;
    if (typed.whole == whole) return Fit::whole_name;
    if (typed.whole == title) return Fit::title;
    const bool has_words = std::ranges::any_of(word_starts, [&](std::size_t start) {
      return std::string_view(whole).substr(start).starts_with(typed.whole) &&
             std::ranges::binary_search(word_starts, start + typed.whole.size());
    });
    return has_words ? Fit::some_words : Fit::none;
  }

  std::string whole, title;  ///< The title leaves out what is in brackets.
  std::vector<std::size_t> word_starts;
};

/// Keeps the paths that fit a typed name best.
class Matches {
 public:
  explicit Matches(const Path& typed) : name_(typed.name()) {
    for (Path above = typed.parent(); !above.is_top(); above = above.parent()) folders_.emplace_back(above.name());
  }

  /// Whether the typed folders are all among `folder` and those above it, in their order.
  [[nodiscard]] bool may_be_in(Path folder) const {
    auto typed = folders_.begin();
    for (; typed != folders_.end() && !folder.is_top(); folder = folder.parent()) {
      if (Spelling(folder.name()).fit_of(*typed) != Fit::none) ++typed;
    }
    return typed == folders_.end();
  }

  void consider(const Path& path) {
    const Fit fit = Spelling(path.name()).fit_of(name_);
    if (fit == Fit::none || fit > best_ || !may_be_in(path.parent())) return;
    if (std::exchange(best_, fit) != fit) paths_.clear();
    paths_.push_back(path);
  }

  [[nodiscard]] Fit best() const { return best_; }

  /// A show stands for its seasons and episodes, which often repeat its title.
  [[nodiscard]] std::vector<Path> outermost() const {
    std::vector<Path> sorted = paths_, kept;
    std::ranges::sort(sorted);
    for (const Path& path : sorted) {
      Path above = path.parent();
      while (!above.is_top() && !std::ranges::binary_search(sorted, above)) above = above.parent();
      if (above.is_top()) kept.push_back(path);
    }
    return kept;
  }

 private:
  const Spelling name_;
  std::vector<Spelling> folders_;  ///< The innermost first.
  Fit best_ = Fit::none;
  std::vector<Path> paths_;
};

}  // namespace

Result<std::optional<Path>> first_chapter_in(Folders& folders, const Path& folder, const HasContent& has_content) {
  for (const Standing lowest : {Standing::unnumbered, Standing::promo}) {
    Descent descent(folders, has_content, lowest);
    if (const Result<> entered = descent.enter(folder); !entered) return fail(entered.error());
    if (descent.found()) return descent.found();
  }
  return std::nullopt;
}

std::vector<Path> paths_matching(storage::Storage& storage, const Index& index, const Path& name) {
  constexpr std::size_t max_listings = 512;
  const TimePoint deadline = Clock::now() + 3s;
  std::vector<Index::Folder> folders;
  index.for_each({}, [&](const Index::Folder& folder) {
    if (folder.kind != Index::Kind::empty) folders.push_back(folder);
  });
  Matches matches(name);
  for (const Index::Folder& folder : folders) matches.consider(folder.path);
  if (matches.best() <= Fit::title && !naming::is_chapter_file_name(name.name())) return matches.outermost();

  // Loose films and books lie near the top, and episodes and tracks further down.
  std::erase_if(folders,
                [&](const auto& folder) { return folder.chapter_files == 0 || !matches.may_be_in(folder.path); });
  std::ranges::sort(folders, {}, [](const Index::Folder& folder) { return folder.path.depth(); });
  for (std::size_t at = 0; at < std::min(folders.size(), max_listings) && Clock::now() < deadline; ++at) {
    for (const auto& [file, type] : storage.list(folders[at].path).value_or(std::vector<storage::Entry>())) {
      if (type == storage::Type::file && naming::is_chapter_file_name(file))
        matches.consider(folders[at].path.child(file));
    }
  }
  return matches.outermost();
}

}  // namespace pagewarm::library
