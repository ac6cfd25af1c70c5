#include "daemon/progress/choice.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/escape.h"

namespace pagewarm::progress {
namespace {

auto find_chosen(const formats::Chapter& chapter, const api::PageChoice& choice) {
  const auto& pages = chapter.pages;
  if (choice.url) {
    const std::optional<std::string> route = url_decoded(*choice.url);
    return std::ranges::find_if(
        pages, [&](const formats::Page& page) { return route == "/files/" + chapter.path.child(page.name).text(); });
  }
  // JSON cannot hold a name that is not UTF-8, so a client knows it as the listing spelled it.
  return std::ranges::find(pages, *choice.page, [](const formats::Page& page) { return valid_utf8(page.name); });
}

}  // namespace

Result<Saved> chosen_page(const formats::Chapter& chapter, const api::PageChoice& choice) {
  const std::string& path = chapter.path.text();
  if (chapter.kind == formats::Chapter::Kind::sliced) {
    return fail(Fault::invalid, fmt::format("{} is a document, which has no pages to save", path));
  }
  const auto page = find_chosen(chapter, choice);
  if (page == chapter.pages.end()) {
    return fail(Fault::missing, fmt::format("{} has no page {}", path, choice.url ? *choice.url : *choice.page));
  }
  return Saved{path, chapter.series.text(), page->name, page - chapter.pages.begin() + 1, std::ssize(chapter.pages)};
}

}  // namespace pagewarm::progress
