#include "daemon/serve/turns.h"

#include <utility>

#include "daemon/warm/chapters.h"

namespace pagewarm::serve {

Turns::Turn Turns::take(const storage::Path& page) {
  const storage::Path chapter = warm::likely_chapter(page);
  if (chapter == page || !library::is_archive_name(chapter.name())) return {};
  std::erase_if(last_in_line_, [](const auto& each) { return each.second.wait_for(0s) == std::future_status::ready; });
  Turn turn;
  turn.earlier = std::exchange(last_in_line_[chapter], turn.mine.emplace().get_future().share());
  return turn;
}

}  // namespace pagewarm::serve
