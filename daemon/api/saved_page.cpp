#include "daemon/api/saved_page.h"

#include "daemon/api/shape.h"

namespace pagewarm::api {

void fields(SavedPage& saved, auto field) {
  field("page", saved.page);
  field("url", saved.url);
  field("number", saved.number);
  field("pages", saved.pages);
  field("savedAt", saved.saved_at);
  field("chapter", saved.chapter);
  field("chapterUrl", saved.chapter_url);
}

void fields(SavedPages& saved, auto field) {
  field("recent", saved.recent);
  field("chapters", saved.chapters);
}

void fields(PageChoice& choice, auto field) {
  field("page", choice.page);
  field("url", choice.url);
}

std::string to_json(const SavedPage& saved) { return json_of(saved); }
std::string to_json(const SavedPages& saved) { return json_of(saved); }

Result<PageChoice> parse_page_choice(std::string_view json) {
  constexpr std::string_view expected = R"(a page's name, as in {"page": "001.jpg"})";
  Result<PageChoice> choice = parse_as<PageChoice>(json, expected);
  if (choice && !choice->page && !choice->url) {
    return fail(Fault::invalid, fmt::format("no page is named; expected {}", expected));
  }
  return choice;
}

}  // namespace pagewarm::api
