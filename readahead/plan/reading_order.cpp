#include "readahead/plan/reading_order.h"

#include "readahead/plan/order/chapters.h"
#include "readahead/plan/order/following.h"
#include "readahead/plan/order/pages.h"

namespace pagewarm::plan {

std::vector<std::size_t> reading_order(std::span<const std::string_view> names, Names kind) {
  if (kind == Names::titles) return order::order_titles(names);
  return kind == Names::pages ? order::order_pages(names) : order::order_chapters(names);
}

bool is_volume_name(std::string_view name) {
  const order::Label label = order::label_chapters({&name, 1}).front();
  // "Vol. 1 (Ch. 1-9)" is a volume and "Vol. 1 Ch. 9" a chapter.
  if (label.volume.number) return !label.chapter || label.last;
  // "Some Title Part 4" is more often a series of its own.
  return label.season.number && !label.chapter && label.title.empty();
}

std::size_t following_chapter(std::span<const std::string_view> ordered, std::size_t current) {
  return order::following(order::label_chapters(ordered), current);
}

}  // namespace pagewarm::plan
