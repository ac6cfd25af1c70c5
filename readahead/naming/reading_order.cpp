#include "readahead/naming/reading_order.h"

#include "readahead/naming/chapters.h"
#include "readahead/naming/following.h"
#include "readahead/naming/pages.h"

namespace pagewarm::naming {

std::vector<std::size_t> reading_order(std::span<const std::string_view> names, Names kind) {
  if (kind == Names::titles) return order_titles(names);
  return kind == Names::pages ? order_pages(names) : order_chapters(names);
}

bool is_volume_name(std::string_view name) {
  const Label label = label_chapters({&name, 1}).front();
  // "Vol. 1 (Ch. 1-9)" is a volume and "Vol. 1 Ch. 9" a chapter.
  if (label.volume.number) return !label.chapter || label.last;
  // "Some Title Part 4" is more often a series of its own.
  return label.season.number && !label.chapter && label.title.empty();
}

std::size_t following_chapter(std::span<const std::string_view> ordered, std::size_t current) {
  return following(label_chapters(ordered), current);
}

}  // namespace pagewarm::naming
